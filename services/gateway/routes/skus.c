#include "common/domain/addresses.h"
#include "common/domain/money.h"
#include "common/domain/page.h"
#include "services/gateway/respond.h"
#include "services/gateway/routes/routes.h"
#include "services/gateway/routes/sku_terms.h"

static void release_strings(void *strings) {
    g_strfreev(strings);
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
        exchange_call(exchange, INVENTORY_READS, request, respond_with_answer);
}

void get_sku(struct exchange *exchange) {
    exchange_call(exchange, INVENTORY_READS, PB_NEW(exchange->arena, GetSku, .sku = exchange->parameter),
                  respond_with_answer);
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
    request->reason = input_text(input, "reason", OPTIONAL, MAX_REASON_LENGTH);
    request->key_digest = input_idempotency_key(input);
    if (input_is_accepted(input))
        exchange_call(exchange, INVENTORY_CHANGES, request, respond_with_answer);
}

void list_ledger(struct exchange *exchange) {
    struct input *input = input_none(exchange);
    const ListLedger *request = PB_NEW(exchange->arena, ListLedger, .sku = exchange->parameter,
                                       .before = input_cursor(input), .limit = input_limit(input));
    if (input_is_accepted(input))
        exchange_call(exchange, INVENTORY_READS, request, respond_with_answer);
}
