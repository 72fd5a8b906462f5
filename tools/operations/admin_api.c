#include "tools/operations/admin_api.h"

#include "common/base/clock.h"
#include "common/base/random.h"
#include "common/http/client.h"
#include "tools/operations/members.h"

enum { MAX_TRIES = 5, REQUEST_TIMEOUT_MS = 15000, FIRST_PAUSE_MS = 500 };

static bool send_with_retries(struct arena *arena, const struct http_call *call, struct http_reply *reply,
                              struct error *err) {
    for (int tries = 1;; tries++) {
        const bool was_answered = http_call_api(arena, *call, REQUEST_TIMEOUT_MS, reply, err);
        if (tries == MAX_TRIES || (was_answered && reply->status != 503 && reply->status != 429))
            return was_answered;
        g_usleep((gulong)backoff(FIRST_PAUSE_MS, SECONDS(4), tries - 1) * 1000);
    }
}

static void release_json(void *json) {
    json_decref(json);
}

json_t *admin_api_call(struct arena *arena, const struct admin_api *api, const char *method, const char *path,
                       const char *body, struct error *err) {
    const char *url = arena_printf(arena, "%s%s", api->url, path + g_str_has_suffix(api->url, "/"));
    const struct http_call call = {method, url, .bearer_token = api->token,
                                   .content_type = body ? "application/json" : NULL, .body = body};
    struct http_reply reply;
    if (!send_with_retries(arena, &call, &reply, err))
        return NULL;
    json_t *answer = arena_defer(arena, release_json, json_loads((char *)reply.body.data, 0, NULL));
    if (reply.status / 100 == 2 && answer)
        return answer;
    error_set(err, "%.200s answered %ld. %s", url, reply.status,
              *member_text(answer, "detail") ? member_text(answer, "detail") : "Is that the admin port?");
    return NULL;
}

bool admin_api_list(const struct admin_api *api, const char *path, list_visitor *visit, void *context,
                    struct error *err) {
    g_autofree char *cursor = g_strdup("");
    do {
        SCOPED(arena) arena = {0};
        const json_t *page =
            admin_api_call(&arena, api, "GET", arena_printf(&arena, "%s&cursor=%s", path, cursor), NULL, err);
        const json_t *data = json_object_get(page, "data");
        for (size_t i = 0; i < json_array_size(data); i++)
            if (!visit(context, json_array_get(data, i), err))
                return false;
        if (!page)
            return false;
        g_free(cursor);
        cursor = g_uri_escape_string(member_text(page, "next_cursor"), NULL, false);
    } while (*cursor);
    return true;
}
