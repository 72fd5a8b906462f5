#include "common/postgres/page.h"
#include "services/gateway/routes/routes.h"

static void release_strings(void *strings) {
    g_strfreev(strings);
}

/* Staff always get the present counts. */
static Sku *cached_sku(struct request *request, const char *name) {
    struct gateway *gateway = request->gateway;
    return request->is_staff ? NULL : cache_find_sku(&gateway->cache, gateway->bus_client, request->arena, name).sku;
}

static int newest_first(const void *first, const void *second) {
    const Sku *a = *(const Sku *const *)first, *b = *(const Sku *const *)second;
    return (a->number < b->number) - (a->number > b->number);
}

/* NULL unless the request is for one whole page of named SKUs, all of which are cached. */
static SkuList *cached_list(struct request *request, const ListSkus *message) {
    if (message->n_skus == 0 || message->before || message->n_skus > (size_t)message->limit)
        return NULL;
    SkuList *list =
        PB_NEW(request->arena, SkuList, .data = arena_alloc(request->arena, message->n_skus * sizeof(Sku *)));
    for (size_t i = 0; i < message->n_skus; i++) {
        if (g_strv_contains(message->skus + i + 1, message->skus[i])) /* named again further on */
            continue;
        list->data[list->n_data] = cached_sku(request, message->skus[i]);
        if (!list->data[list->n_data++])
            return NULL;
    }
    qsort(list->data, list->n_data, sizeof(Sku *), newest_first);
    return list;
}

static void respond_or_ask(struct request *request, const void *cached, const void *message) {
    if (cached)
        respond_message(request, 200, cached);
    else
        request_call(request, message, respond_with_answer);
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
    if (input_is_accepted(input))
        respond_or_ask(request, cached_list(request, message), message);
}

void get_sku(struct request *request) {
    const char *name = request->parameter;
    respond_or_ask(request, cached_sku(request, name), PB_NEW(request->arena, GetSku, .sku = name));
}

void put_sku(struct request *request) {
    struct input *input = input_body(request, REQUIRED);
    Sku *terms = input_sku_terms(input, request->parameter);
    /* What GET shows can be edited and sent back. */
    const char *const shown_only[] = {"sku", "available", "reserved", "sold"};
    for (size_t i = 0; i < G_N_ELEMENTS(shown_only); i++)
        input_skip(input, shown_only[i]);
    forward(input, PB_NEW(request->arena, PutSku, .sku = terms));
}

void adjust_stock(struct request *request) {
    struct input *input = input_body(request, REQUIRED);
    AdjustStock *message = PB_NEW(request->arena, AdjustStock, .sku = request->parameter);
    message->delta = input_int(input, "delta", REQUIRED, -MAX_STOCK, MAX_STOCK);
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
