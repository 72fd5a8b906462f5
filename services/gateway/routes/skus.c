#include "common/domain/addresses.h"
#include "common/domain/money.h"
#include "common/domain/page.h"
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

/* A comma would break ?sku=a,b. */
static bool is_sku(const char *text) {
    for (const char *at = text; *at; at++)
        if (g_ascii_iscntrl(*at) || *at == ',')
            return false;
    return *text && *text != ' ' && !g_str_has_suffix(text, " ") && g_utf8_strlen(text, -1) <= MAX_SKU_LENGTH;
}

Sku *input_sku_terms(struct input *input, const char *sku) {
    Sku *terms = PB_NEW(input->exchange->arena, Sku, .sku = sku);
    if (!is_sku(sku))
        input_complain(input, "sku",
                       "must be 1 to %d characters, with no comma, control character or space at either end",
                       MAX_SKU_LENGTH);
    terms->title = input_text(input, "title", REQUIRED, MAX_TITLE_LENGTH);
    terms->price = input_money(input, "price", REQUIRED);
    terms->currency = input_text(input, "currency", REQUIRED, MAX_NAME_LENGTH);
    if (currency_decimals(terms->currency) < 0)
        input_complain(input, "currency", "must be an ISO 4217 code in capitals, such as USD");
    terms->seller = input_text(input, "seller", OPTIONAL, MAX_NAME_LENGTH);
    terms->limit_per_buyer = input_int(input, "limit_per_buyer", OPTIONAL, 1, MAX_STOCK);
    terms->limit_case = terms->limit_per_buyer ? SKU__LIMIT_LIMIT_PER_BUYER : SKU__LIMIT__NOT_SET;
    terms->one_unpaid_order = input_bool(input, "one_unpaid_order");
    terms->sale_starts_at = input_time(input, "sale_starts_at");
    terms->sale_ends_at = input_time(input, "sale_ends_at");
    if (terms->sale_ends_at && terms->sale_ends_at <= terms->sale_starts_at)
        input_complain(input, "sale_ends_at", "must be after sale_starts_at");
    terms->paused = input_bool(input, "paused");
    terms->pay_window = input_duration(input, "pay_window", MIN_PAY_WINDOW, MAX_PAY_WINDOW);
    return terms;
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
