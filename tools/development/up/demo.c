#include "tools/development/up/up.h"

#include "common/base/clock.h"
#include "common/http/client.h"

#define DONE_FILE "demo-added"

static const struct {
    const char *sku, *json;
    int stock;
} samples[] = {
    {"kettle", "{\"title\": \"Copper kettle\", \"price\": 4900, \"currency\": \"USD\"}", 100},
    {"mug", "{\"title\": \"Stoneware mug\", \"price\": 1250, \"currency\": \"USD\"}", 1000},
    {"teapot", "{\"title\": \"Numbered teapot\", \"price\": 18000, \"currency\": \"USD\", \"limit_per_buyer\": 1}", 5},
    {"sencha", "{\"title\": \"Sencha, 100 g\", \"price\": 1500, \"currency\": \"JPY\"}", 250},
};

static bool send_change(struct arena *arena, const struct http_call *call, struct error *err) {
    struct http_reply reply;
    if (!http_call_api(arena, *call, SECONDS(5), &reply, err))
        return false;
    if (reply.status < 300)
        return true;
    error_set(err, "%s %s answered %ld: %s", call->method, call->url, reply.status, (char *)reply.body.data);
    err->kind = reply.status < 500 ? ERROR_FATAL : ERROR_OUTAGE;
    return false;
}

bool demo_add_skus(const struct plan *plan, struct error *err) {
    const char *admin_url = plan_http_url(plan, 0, PORT_ADMIN),
               *admin_token = member_text(plan->secrets, "admin_token");
    SCOPED(arena) arena = {0};
    if (g_file_test(stack_path(&arena, plan->dir, DONE_FILE), G_FILE_TEST_EXISTS))
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(samples); i++) {
        const char *url = arena_printf(&arena, "%s/admin/v1/skus/%s", admin_url, samples[i].sku);
        const struct http_call describe = {"PUT", url, .bearer_token = admin_token, .content_type = "application/json",
                                           .body = samples[i].json};
        const struct http_call stock = {
            "POST",
            arena_printf(&arena, "%s/stock", url),
            .headers = {arena_printf(&arena, "Idempotency-Key: demo-stock-%s", samples[i].sku)},
            .bearer_token = admin_token,
            .content_type = "application/json",
            .body = arena_printf(&arena, "{\"delta\": %d, \"reason\": \"Sample stock\"}", samples[i].stock),
        };
        if (!send_change(&arena, &describe, err) || !send_change(&arena, &stock, err))
            return error_wrap(err, "could not add the sample SKUs");
    }
    return stack_write(plan->dir, DONE_FILE, "", true, err);
}
