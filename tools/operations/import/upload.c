#include "tools/operations/import/upload.h"

#include "common/base/random.h"
#include "common/domain/limits.h"
#include "common/http/client.h"
#include "common/http/server.h"
#include "tools/operations/members.h"

enum { MAX_TRIES = 5, REQUEST_TIMEOUT_MS = 15000, FIRST_PAUSE_MS = 500 };

struct chunk {
    const struct catalog_entry *entries;
    size_t count;
    const char *body;
};

static struct chunk fill_chunk(struct arena *arena, const struct catalog *catalog, size_t first, bool dry_run) {
    struct chunk chunk = {catalog->entries.at + first};
    GString *body = arena_string(arena);
    g_string_printf(body, "{\"dry_run\":%s,\"skus\":[", dry_run ? "true" : "false");
    for (; first + chunk.count < catalog->entries.count && chunk.count < MAX_SKUS_PER_IMPORT; chunk.count++) {
        const char *sku = arena_defer(arena, free, json_dumps(chunk.entries[chunk.count].sku, JSON_COMPACT));
        if (body->len + strlen(sku) + strlen(",]}") > HTTP_MAX_BODY_BYTES)
            break;
        g_string_append_printf(body, "%s%s", chunk.count ? "," : "", sku);
    }
    chunk.body = g_string_append(body, "]}")->str;
    return chunk;
}

/* An import is safe to repeat, whatever became of the last try. */
static bool send_with_retries(struct arena *arena, const struct http_call *call, struct http_reply *reply,
                              struct error *err) {
    for (int tries = 1;; tries++) {
        const bool was_answered = http_call_api(arena, *call, REQUEST_TIMEOUT_MS, reply, err);
        if (tries == MAX_TRIES || (was_answered && reply->status != 503 && reply->status != 429))
            return was_answered;
        g_usleep((gulong)backoff(FIRST_PAUSE_MS, SECONDS(4), tries - 1) * 1000);
    }
}

static bool send_chunk(struct arena *arena, struct catalog *catalog, const struct admin_api *api, struct chunk chunk,
                       struct report *report, struct error *err) {
    const char *url =
        arena_printf(arena, "%s%sadmin/v1/sku-imports", api->url, g_str_has_suffix(api->url, "/") ? "" : "/");
    const struct http_call call = {"POST", url, .bearer_token = api->token, .content_type = "application/json",
                                   .body = chunk.body};
    struct http_reply reply;
    if (!send_with_retries(arena, &call, &reply, err))
        return false;
    json_auto_t *answer = json_loads((char *)reply.body.data, 0, NULL);
    const json_t *results = json_object_get(answer, "data");
    if (reply.status != 200 || json_array_size(results) != chunk.count)
        return error_set(err, "%s answered %ld. %s", url, reply.status,
                         *member_text(answer, "detail") ? member_text(answer, "detail") : "Is that the admin port?");
    for (size_t i = 0; i < chunk.count; i++) {
        const json_t *result = json_array_get(results, i);
        if (strcmp(member_text(result, "outcome"), "refused") == 0)
            catalog_add_fault(catalog, "Row %zu, column %s: %s", chunk.entries[i].row, member_text(result, "field"),
                              member_text(result, "detail"));
        else
            report_add(report, result);
    }
    return true;
}

bool catalog_upload(struct catalog *catalog, const struct admin_api *api, bool dry_run, struct report *report,
                    struct error *err) {
    for (size_t done = 0; done < catalog->entries.count;) {
        SCOPED(arena) arena = {0};
        const struct chunk chunk = fill_chunk(&arena, catalog, done, dry_run);
        if (!send_chunk(&arena, catalog, api, chunk, report, err))
            return dry_run ? error_wrap(err, "nothing was imported")
                           : error_wrap(err,
                                        "stopped at row %zu; the rows above it are imported, and importing the file "
                                        "again is safe",
                                        chunk.entries->row);
        done += chunk.count;
    }
    return true;
}
