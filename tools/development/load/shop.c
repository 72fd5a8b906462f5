/* The staff's side of a run. */
#include "tools/development/load/bench.h"

#include "common/base/clock.h"
#include "common/domain/limits.h"
#include "common/http/client.h"
#include "common/postgres/page.h"
#include "tools/operations/members.h"

#include <string.h>

enum { REQUEST_TIMEOUT_MS = 15000, PRICE = 1999 };

/* Returns a new reference to the JSON of a 200, or NULL. Posts if there is a body. */
static json_t *fetch(const char *base, const char *path, const char *token, const json_t *body, struct error *err) {
    SCOPED(arena) arena = {0};
    const char *url = arena_printf(&arena, "%s%s", base, path + g_str_has_suffix(base, "/"));
    const char *json = body ? arena_defer(&arena, free, json_dumps(body, JSON_COMPACT)) : NULL;
    const struct http_call call = {body ? "POST" : "GET", url, .bearer_token = token,
                                   .content_type = body ? "application/json" : NULL, .body = json};
    struct http_reply reply;
    if (!http_call_api(&arena, call, REQUEST_TIMEOUT_MS, &reply, err))
        return NULL;
    json_auto_t *answer = json_loads((char *)reply.body.data, 0, NULL);
    if (reply.status == 200 && answer)
        return json_incref(answer);
    error_set(err, "%.200s answered %ld. %s", url, reply.status, member_text(answer, "detail"));
    return NULL;
}

static bool require_shadow(const struct bench_plan *plan, struct error *err) {
    json_auto_t *deployment = fetch(plan->admin_url, "/admin/v1/deployment", plan->admin_token, NULL, err);
    if (!deployment)
        return error_wrap(err, "could not tell whether the deployment is a shadow, so nothing was written");
    return json_is_true(json_object_get(deployment, "shadow")) ||
           error_set(err,
                     "%s is a live deployment, so nothing was written. Start a second set of services with "
                     "ORDERLY_SHADOW=on, and give their addresses",
                     plan->admin_url);
}

static bool stock_some(const struct bench_plan *plan, int first, int end, struct error *err) {
    json_t *skus = json_array();
    for (int i = first; i < end; i++)
        json_array_append_new(skus,
                              json_pack("{so ss si ss sI ss}", "sku", json_sprintf("%s%d", plan->prefix, i), "title",
                                        "Benchmark item", "price", PRICE, "currency", "USD", "stock",
                                        (json_int_t)plan->stock, "pay_window", duration_format(plan->pay_window).text));
    json_auto_t *body = json_pack("{so}", "skus", skus);
    json_auto_t *answer = fetch(plan->admin_url, "/admin/v1/sku-imports", plan->admin_token, body, err);
    if (!answer)
        return false;
    for (int i = first; i < end; i++) {
        const json_t *result = json_array_get(json_object_get(answer, "data"), i - first);
        if (strcmp(member_text(result, "outcome"), "created") != 0)
            return error_set(err, "%s%d was not created. %s", plan->prefix, i, member_text(result, "detail"));
    }
    return true;
}

static bool require_gateway(const struct bench_plan *plan, const char *url, struct error *err) {
    g_autofree char *name = g_strconcat(plan->prefix, "0", NULL), *path = g_strconcat("/v1/skus/", name, NULL);
    json_auto_t *sku = fetch(url, path, NULL, NULL, err);
    if (sku && strcmp(member_text(sku, "sku"), name) == 0)
        return true;
    if (sku)
        error_set(err, "it answered with something else");
    return error_wrap(err, "%s does not show the SKU just made at %s, so no order was sent", url, plan->admin_url);
}

bool shop_prepare(const struct bench_plan *plan, struct error *err) {
    if (!plan->is_local && !require_shadow(plan, err))
        return false;
    for (int first = 0; first < plan->sku_count; first += MAX_SKUS_PER_IMPORT)
        if (!stock_some(plan, first, MIN(first + MAX_SKUS_PER_IMPORT, plan->sku_count), err))
            return error_wrap(err, "could not stock the benchmark's SKUs");
    EACH (url, plan->gateway_urls)
        if (!require_gateway(plan, *url, err))
            return false;
    return true;
}

static bool count_some(const struct bench_plan *plan, int first, int end, struct stock_check *counts,
                       struct error *err) {
    g_autoptr(GString) path = g_string_new("/admin/v1/skus?sku=");
    for (int i = first; i < end; i++)
        g_string_append_printf(path, "%s%s%d", i == first ? "" : ",", plan->prefix, i);
    json_auto_t *answer = fetch(plan->admin_url, path->str, plan->admin_token, NULL, err);
    const json_t *skus = json_object_get(answer, "data");
    for (size_t i = 0; i < json_array_size(skus); i++) {
        const json_t *sku = json_array_get(skus, i);
        counts->available += member_number(sku, "available");
        counts->reserved += member_number(sku, "reserved");
        counts->sold += member_number(sku, "sold");
    }
    return answer != NULL;
}

bool shop_count(const struct bench_plan *plan, struct stock_check *counts, struct error *err) {
    counts->available = counts->reserved = counts->sold = 0;
    for (int first = 0; first < plan->sku_count; first += PAGE_MAX_LIMIT)
        if (!count_some(plan, first, MIN(first + PAGE_MAX_LIMIT, plan->sku_count), counts, err))
            return error_wrap(err, "could not count the stock");
    return true;
}
