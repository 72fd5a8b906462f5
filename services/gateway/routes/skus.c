#include "common/domain/addresses.h"
#include "common/postgres/page.h"
#include "services/gateway/http/respond.h"
#include "services/gateway/routes/acting.h"
#include "services/gateway/routes/routes.h"
#include "services/gateway/routes/sku_terms.h"

static void release_strings(void *strings) {
    g_strfreev(strings);
}

/* Staff always get the present counts. */
static Sku *remembered_sku(struct exchange *exchange, const char *name) {
    struct switchboard *board = exchange->board;
    return *exchange->actor ? NULL : memory_find_sku(&board->memory, board->courier, exchange->arena, name).sku;
}

static int newest_first(const void *first, const void *second) {
    const Sku *a = *(const Sku *const *)first, *b = *(const Sku *const *)second;
    return (a->number < b->number) - (a->number > b->number);
}

/* NULL unless the request is for one whole page of named SKUs, all of which are remembered. */
static SkuList *remembered_list(struct exchange *exchange, const ListSkus *request) {
    if (request->n_skus == 0 || request->before || request->n_skus > (size_t)request->limit)
        return NULL;
    SkuList *list =
        PB_NEW(exchange->arena, SkuList, .data = arena_alloc(exchange->arena, request->n_skus * sizeof(Sku *)));
    for (size_t i = 0; i < request->n_skus; i++) {
        if (g_strv_contains(request->skus + i + 1, request->skus[i])) /* named again further on */
            continue;
        list->data[list->n_data] = remembered_sku(exchange, request->skus[i]);
        if (!list->data[list->n_data++])
            return NULL;
    }
    qsort(list->data, list->n_data, sizeof(Sku *), newest_first);
    return list;
}

static void respond_or_ask(struct exchange *exchange, const void *remembered, const void *request) {
    if (remembered)
        respond_message(exchange, 200, remembered);
    else
        exchange_call(exchange, INVENTORY_READS, request, respond_with_answer);
}

void list_skus(struct exchange *exchange) {
    struct input *input = input_none(exchange);
    char **skus =
        arena_defer(exchange->arena, release_strings, g_strsplit(input_query(input, "sku"), ",", PAGE_MAX_LIMIT + 1));
    ListSkus *request = PB_NEW(exchange->arena, ListSkus, .skus = (const char **)skus, .n_skus = g_strv_length(skus));
    request->before = input_cursor(input);
    request->limit = request->n_skus && !*input_query(input, "limit") ? PAGE_MAX_LIMIT : input_limit(input);
    if (request->n_skus > PAGE_MAX_LIMIT)
        input_complain(input, "sku", "may name at most %d SKUs", PAGE_MAX_LIMIT);
    if (input_is_accepted(input))
        respond_or_ask(exchange, remembered_list(exchange, request), request);
}

void get_sku(struct exchange *exchange) {
    const char *name = exchange->parameter;
    respond_or_ask(exchange, remembered_sku(exchange, name), PB_NEW(exchange->arena, GetSku, .sku = name));
}

void put_sku(struct exchange *exchange) {
    struct input *input = input_body(exchange, REQUIRED);
    Sku *terms = input_sku_terms(input, exchange->parameter);
    /* What GET shows can be edited and sent back. */
    const char *const shown_only[] = {"sku", "available", "reserved", "sold"};
    for (size_t i = 0; i < G_N_ELEMENTS(shown_only); i++)
        input_skip(input, shown_only[i]);
    if (input_is_accepted(input))
        exchange_call(exchange, INVENTORY_CHANGES, PB_NEW(exchange->arena, PutSku, .sku = terms), respond_with_answer);
}

void adjust_stock(struct exchange *exchange) {
    struct input *input = input_body(exchange, REQUIRED);
    AdjustStock *request = PB_NEW(exchange->arena, AdjustStock, .sku = exchange->parameter);
    request->delta = input_int(input, "delta", REQUIRED, -MAX_STOCK, MAX_STOCK);
    request->reason = input_reason(input, OPTIONAL);
    request->key_digest = input_idempotency_key(input);
    act_on(input, INVENTORY_CHANGES, request, respond_with_answer);
}

void list_ledger(struct exchange *exchange) {
    struct input *input = input_none(exchange);
    const ListLedger *request = PB_NEW(exchange->arena, ListLedger, .sku = exchange->parameter,
                                       .before = input_cursor(input), .limit = input_limit(input));
    if (input_is_accepted(input))
        exchange_call(exchange, INVENTORY_READS, request, respond_with_answer);
}
