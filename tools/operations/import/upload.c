#include "tools/operations/import/upload.h"

#include "common/domain/limits.h"
#include "common/http/server.h"
#include "tools/operations/members.h"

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

static bool send_chunk(struct arena *arena, struct catalog *catalog, const struct admin_api *api, struct chunk chunk,
                       struct report *report, struct error *err) {
    const json_t *answer = admin_api_call(arena, api, "POST", "/admin/v1/sku-imports", chunk.body, err);
    const json_t *results = json_object_get(answer, "data");
    if (json_array_size(results) != chunk.count)
        return answer && error_set(err, "%s did not answer as Orderly's admin port does", api->url);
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
    report->shows_on_hand = header_has(&catalog->header, "on_hand");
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
