#include "services/gateway/routes/sku_terms.h"

#include "common/domain/money.h"

/* A comma would break ?sku=a,b, and clients drop . and .. from a path. */
static bool is_sku(const char *text) {
    for (const char *at = text; *at; at++)
        if (g_ascii_iscntrl(*at) || *at == ',')
            return false;
    return *text && strcmp(text, ".") != 0 && strcmp(text, "..") != 0 && *text != ' ' && !g_str_has_suffix(text, " ") &&
           g_utf8_strlen(text, -1) <= MAX_SKU_LENGTH;
}

Sku *input_sku_terms(struct input *input, const char *sku) {
    Sku *terms = PB_NEW(input->exchange->arena, Sku, .sku = sku);
    if (!is_sku(sku))
        input_complain(input, "sku",
                       "must be 1 to %d characters, with no comma, control character or space at either end, and not "
                       "\".\" or \"..\"",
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
