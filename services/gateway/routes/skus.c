#include "common/domain/catalog.h"
#include "common/domain/sale.h"
#include "common/domain/sku_terms.h"
#include "common/postgres/page.h"
#include "services/gateway/http/etags.h"
#include "services/gateway/routes/routes.h"

static void release_strings(void *strings) {
    g_strfreev(strings);
}

/* Staff always get the present counts. */
static struct known_sku cached_sku(struct request *request, const char *name) {
    struct gateway *gateway = request->gateway;
    return request->is_staff ? (struct known_sku){0}
                             : cache_find_sku(&gateway->cache, gateway->bus_client, request->arena, name);
}

/* NULL if the caller may not see it. */
static Sku *sku_to_show(const struct request *request, Sku *sku, int64_t now) {
    const SaleWindow *window = sale_of_sku(sku, now);
    sku->sale = window ? window->sale : "";
    return request->is_staff || !sku_is_hidden(sku, now) ? sku : NULL;
}

static void respond_skus(struct request *request, const SkuList *page, int64_t now) {
    SkuList *shown = PB_NEW(request->arena, SkuList, .next_cursor = page->next_cursor,
                            .data = arena_alloc(request->arena, page->n_data * sizeof(Sku *)));
    EACH_IN (sku, page, data)
        if (sku_to_show(request, sku, now))
            shown->data[shown->n_data++] = sku;
    respond_with_etag(request, 200, shown, 0);
}

static void ask_inventory(struct request *request, const void *message, answer_handler *on_answer) {
    const Problem *too_many =
        request->is_staff ? NULL : admit_catalog_read(&request->gateway->admission, request->arena);
    if (too_many)
        respond_problem(request, too_many);
    else
        request_call(request, message, on_answer);
}

static SkuList *cached_named_skus(struct request *request, const ListSkus *message) {
    sku_list found = {0};
    EACH_IN (name, message, skus) {
        const struct known_sku known = cached_sku(request, name);
        if (!known.is_known)
            return NULL;
        if (known.sku)
            LIST_ADD(request->arena, found, known.sku);
    }
    return sku_page(request->arena, found, message);
}

static SkuList *cached_page(struct request *request, const ListSkus *message) {
    SkuList *page = cache_find_page(&request->gateway->cache, request->arena, message);
    for (size_t i = 0; page && i < page->n_data; i++)
        if (!(page->data[i] = cached_sku(request, page->data[i]->sku).sku))
            return NULL;
    return request->is_staff ? NULL : page;
}

static void on_listed(struct request *request, const Answer *answer) {
    const ListSkus *message = request->state;
    if (!respond_unless(request, answer, ANSWER__BODY_SKU_LIST))
        return;
    if (message->n_skus == 0)
        cache_put_page(&request->gateway->cache, message, answer);
    respond_skus(request, answer->sku_list, answer->read_at);
}

void list_skus(struct request *request) {
    struct input *input = input_none(request);
    char **skus =
        arena_defer(request->arena, release_strings, g_strsplit(input_query(input, "sku"), ",", PAGE_MAX_LIMIT + 1));
    ListSkus *message = PB_NEW(request->arena, ListSkus, .skus = (const char **)skus, .n_skus = g_strv_length(skus));
    message->before = input_cursor(input);
    message->limit = message->n_skus && !*input_query(input, "limit") ? PAGE_MAX_LIMIT : input_limit(input);
    if (message->n_skus > PAGE_MAX_LIMIT)
        input_complain(input, "sku", "may name at most %d SKUs", PAGE_MAX_LIMIT);
    if (!input_is_accepted(input))
        return;

    request->is_public = !request->is_staff;
    request->state = message;
    const SkuList *cached = message->n_skus ? cached_named_skus(request, message) : cached_page(request, message);
    if (cached)
        respond_skus(request, cached, cache_inventory_time(&request->gateway->cache));
    else
        ask_inventory(request, message, on_listed);
}

static void respond_sku(struct request *request, unsigned status, Sku *sku, int64_t now) {
    if (sku_to_show(request, sku, now))
        respond_with_etag(request, status, sku, sku_fingerprint(request->arena, sku));
    else
        respond_problem(request, no_such_sku(request->arena, sku->sku));
}

static void on_sku(struct request *request, const Answer *answer) {
    if (respond_unless(request, answer, ANSWER__BODY_SKU))
        respond_sku(request, answer->created ? 201 : 200, answer->sku, cache_inventory_time(&request->gateway->cache));
}

void get_sku(struct request *request) {
    const char *name = request->parameter;
    const struct known_sku known = cached_sku(request, name);
    request->is_public = !request->is_staff;
    if (known.sku)
        respond_sku(request, 200, known.sku, known.now);
    else if (known.is_known)
        respond_problem(request, no_such_sku(request->arena, name));
    else
        ask_inventory(request, PB_NEW(request->arena, GetSku, .sku = name), on_sku);
}

void put_sku(struct request *request) {
    struct input *input = input_body(request, REQUIRED);
    PutSku *message = PB_NEW(request->arena, PutSku, .precondition = input_precondition(input));
    EACH_TERM (term)
        if (term->stays_if_absent && input_has(input, term->name))
            PB_ADD(request->arena, message, named, term->name);
    message->sku = input_sku_terms(input, request->parameter);
    input_skip_shown(input, &sku__descriptor);
    forward_to(input, NULL, message, on_sku);
}

void adjust_stock(struct request *request) {
    struct input *input = input_body(request, REQUIRED);
    AdjustStock *message = PB_NEW(request->arena, AdjustStock, .sku = request->parameter);
    message->delta = input_int(input, "delta", REQUIRED, -MAX_STOCK, MAX_STOCK);
    message->reason = input_reason(input, OPTIONAL);
    message->key_digest = input_idempotency_key(input);
    forward(input, message);
}

void count_stock(struct request *request) {
    struct input *input = input_body(request, REQUIRED);
    CountStock *message = PB_NEW(request->arena, CountStock, .sku = request->parameter,
                                 .on_hand = input_int(input, "on_hand", REQUIRED, 0, MAX_STOCK));
    message->counted_at = input_time(input, "counted_at");
    message->reason = input_reason(input, OPTIONAL);
    message->key_digest = input_idempotency_key(input);
    forward(input, message);
}

void list_ledger(struct request *request) {
    struct input *input = input_none(request);
    const ListLedger *message = PB_NEW(request->arena, ListLedger, .sku = request->parameter,
                                       .before = input_cursor(input), .limit = input_limit(input));
    forward(input, message);
}
