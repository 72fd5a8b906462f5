/* The staff's side of a run. */
#include "tools/development/load/bench.h"

#include "common/base/clock.h"
#include "common/domain/limits.h"
#include "common/postgres/page.h"
#include "tools/operations/members.h"

#include <string.h>

enum { PRICE = 1999, DROP_LEAD_MS = 1500 };

/* Returns a new reference, or NULL. */
static json_t *fetch(const struct admin_api *api, const char *method, const char *path, const json_t *body,
                     struct error *err) {
    SCOPED(arena) arena = {0};
    return json_incref(admin_api_call(&arena, api, method, path,
                                      body ? arena_defer(&arena, free, json_dumps(body, JSON_COMPACT)) : NULL, err));
}

static bool require_shadow(const struct bench_plan *plan, struct error *err) {
    json_auto_t *deployment = fetch(&plan->admin, "GET", "/admin/v1/deployment", NULL, err);
    if (!deployment)
        return error_wrap(err, "could not tell whether the deployment is a shadow, so nothing was written");
    return json_is_true(json_object_get(deployment, "shadow")) ||
           error_set(err,
                     "%s is a live deployment, so nothing was written. Start a second set of services with "
                     "ORDERLY_SHADOW=on, and give their addresses",
                     plan->admin.url);
}

static bool stock_some(const struct bench_plan *plan, int first, int end, struct error *err) {
    json_t *skus = json_array();
    for (int i = first; i < end; i++)
        json_array_append_new(skus, json_pack("{so ss si ss sI ss so*}", "sku", json_sprintf("%s%d", plan->prefix, i),
                                              "title", "Benchmark item", "price", PRICE, "currency", "USD", "stock",
                                              (json_int_t)plan->stock, "pay_window",
                                              duration_format(plan->pay_window).text, "limit_per_buyer",
                                              plan->load.scenario == SCENARIO_LIMITED ? json_integer(1) : NULL));
    json_auto_t *body = json_pack("{so}", "skus", skus);
    json_auto_t *answer = fetch(&plan->admin, "POST", "/admin/v1/sku-imports", body, err);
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
    json_auto_t *sku = fetch(&(struct admin_api){url}, "GET", path, NULL, err);
    if (sku && strcmp(member_text(sku, "sku"), name) == 0)
        return true;
    if (sku)
        error_set(err, "it answered with something else");
    return error_wrap(err, "%s does not show the SKU just made at %s, so no order was sent", url, plan->admin.url);
}

static bool put_sale(const struct bench_plan *plan, struct error *err) {
    const struct load *load = &plan->load;
    json_t *skus = json_array();
    for (int i = 0; i < plan->sku_count; i++)
        json_array_append_new(skus, json_sprintf("%s%d", plan->prefix, i));
    int64_t lead = load->scenario == SCENARIO_ENTER ? DAYS(1) : -HOURS(1);
    if (load->scenario == SCENARIO_DROP) /* once the last buyer has entered */
        lead = DROP_LEAD_MS + SECONDS(load->max_buyers) / load->rate;
    json_auto_t *body =
        json_pack("{ss so ss si so*}", "title", "Benchmark sale", "skus", skus, "starts_at",
                  time_format(clock_now() + lead).text, "limit_per_buyer", 1, "waitlist",
                  load->scenario == SCENARIO_SALE
                      ? NULL
                      : json_pack("{ss}", "offer_window", load->scenario == SCENARIO_DROP ? "10s" : "1h"));
    g_autofree char *path = g_strconcat("/admin/v1/sales/", plan->prefix, "sale", NULL);
    json_auto_t *sale = fetch(&plan->admin, "PUT", path, body, err);
    return sale || error_wrap(err, "could not make the benchmark's sale");
}

bool shop_prepare(const struct bench_plan *plan, struct error *err) {
    if (!plan->is_local && !require_shadow(plan, err))
        return false;
    for (int first = 0; !plan->earlier_run && first < plan->sku_count; first += MAX_SKUS_PER_IMPORT)
        if (!stock_some(plan, first, MIN(first + MAX_SKUS_PER_IMPORT, plan->sku_count), err))
            return error_wrap(err, "could not stock the benchmark's SKUs");
    EACH (url, plan->gateway_urls)
        if (!require_gateway(plan, *url, err))
            return false;
    return !scenarios[plan->load.scenario].has_sale || put_sale(plan, err);
}

static bool count_some(const struct bench_plan *plan, int first, int end, struct stock_check *counts,
                       struct error *err) {
    g_autoptr(GString) path = g_string_new("/admin/v1/skus?sku=");
    for (int i = first; i < end; i++)
        g_string_append_printf(path, "%s%s%d", i == first ? "" : ",", plan->prefix, i);
    json_auto_t *answer = fetch(&plan->admin, "GET", path->str, NULL, err);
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
