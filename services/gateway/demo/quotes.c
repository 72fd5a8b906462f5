/* Prices a basket as a shop's back end would: one coupon, a flat fee, and tax by country. */
#include "common/base/json_writer.h"
#include "common/domain/catalog.h"
#include "common/domain/ids.h"
#include "common/domain/lines.h"
#include "common/domain/money.h"
#include "services/gateway/auth/signatures.h"
#include "services/gateway/demo/routes.h"

#define COUPON "WELCOME"
enum { COUPON_PERCENT = 10, MAX_BASKET_LINES = 20, MAX_UNITS = 99, QUOTE_MINUTES = 15 };

static const struct country {
    const char *code;
    int64_t shipping_fee, tax_percent;
    bool prices_include_tax;
} countries[] = {{"DE", 595, 19, true}, {"CN", 800, 13, true}, {"US", 495, 8, false}};

struct basket {
    const char *id;
    const struct country *country;
    bool has_coupon;
    LIST(Line *) lines;
};

static Problem *price_lines(struct arena *arena, const struct basket *basket, const SkuList *skus,
                            const char **currency) {
    EACH (line, basket->lines) {
        const Sku *found = NULL;
        EACH_IN (sku, skus, data)
            found = strcmp(sku->sku, (*line)->sku) == 0 ? sku : found;
        if (!found)
            return unknown_sku(arena, (*line)->sku);
        if (*currency && strcmp(*currency, found->currency) != 0)
            return PROBLEM(arena, MIXED_CURRENCY, "A basket has one currency.");
        *currency = found->currency;
        (*line)->unit_price = found->price;
    }
    return NULL;
}

static int64_t tax_on(int64_t amount, const struct country *country) {
    return money_share(amount, country->tax_percent, 100 + (country->prices_include_tax ? country->tax_percent : 0));
}

static json_t *terms_of(const struct basket *basket, const char *currency, int64_t subtotal) {
    const struct country *country = basket->country;
    const int64_t discount = basket->has_coupon ? money_share(subtotal, COUPON_PERCENT, 100) : 0;
    const int64_t tax = tax_on(subtotal - discount, country), shipping_tax = tax_on(country->shipping_fee, country);
    const bool is_included = country->prices_include_tax;
    json_t *lines = json_array();
    EACH (line, basket->lines)
        json_array_append_new(lines,
                              json_pack("{ss sI sI}", "sku", (*line)->sku, "quantity", (json_int_t)(*line)->quantity,
                                        "unit_price", (json_int_t)(*line)->unit_price));
    return json_pack("{so ss sI sI sI sI sI s{ss}}", "lines", lines, "currency", currency, "discount",
                     (json_int_t)discount, "shipping_fee", (json_int_t)country->shipping_fee,
                     is_included ? "included_tax" : "tax", (json_int_t)tax,
                     is_included ? "shipping_included_tax" : "shipping_tax", (json_int_t)shipping_tax, "expected_total",
                     (json_int_t)(subtotal - discount + country->shipping_fee + (is_included ? 0 : tax + shipping_tax)),
                     "shipping_address", "country", country->code);
}

static void on_skus(struct request *request, const Answer *answer) {
    struct arena *arena = request->arena;
    const struct basket *basket = request->state;
    const char *currency = NULL;
    int64_t subtotal = 0;
    if (!respond_unless(request, answer, ANSWER__BODY_SKU_LIST))
        return;
    Problem *problem = price_lines(arena, basket, answer->sku_list, &currency);
    if (!problem && !lines_subtotal(basket->lines.at, basket->lines.count, &subtotal))
        problem = problem_in_field(arena, "lines", "come to more than the largest amount");
    if (problem) {
        respond_problem(request, problem);
        return;
    }
    struct error err;
    json_auto_t *terms = terms_of(basket, currency, subtotal);
    json_auto_t *body =
        json_pack("{ss? sO}", "quote",
                  jwt_sign_typed(&(struct jwt_key){quote_secret(), "", ""}, arena, QUOTE_TYPE, request->buyer,
                                 MINUTES(QUOTE_MINUTES), json_pack("{ss sO}", "jti", basket->id, "order", terms), &err),
                  "order", terms);
    g_string_append(respond_begin_json(request), arena_defer(arena, free, json_dumps(body, JSON_COMPACT)));
    respond_json(request, 200);
}

void demo_quote_basket(struct request *request) {
    struct arena *arena = request->arena;
    struct input *input = input_body(request, REQUIRED);
    struct basket *basket = request->state =
        ARENA_NEW(arena, struct basket, input_text(input, "id", REQUIRED, MAX_SKU_LENGTH));
    ListSkus *skus = PB_NEW(arena, ListSkus, .limit = MAX_BASKET_LINES);
    const input_list lines = input_objects(input, "lines", REQUIRED, MAX_BASKET_LINES);
    EACH (line, lines) {
        const char *sku = input_text(*line, "sku", REQUIRED, MAX_SKU_LENGTH);
        LIST_ADD(arena, basket->lines,
                 PB_NEW(arena, Line, .sku = sku, .quantity = input_int(*line, "quantity", REQUIRED, 1, MAX_UNITS)));
        PB_ADD(arena, skus, skus, sku);
    }
    const char *coupon = input_text(input, "coupon", OPTIONAL, MAX_SKU_LENGTH);
    const char *country = input_text(input, "country", REQUIRED, MAX_SKU_LENGTH);
    basket->has_coupon = g_ascii_strcasecmp(coupon, COUPON) == 0;
    for (size_t i = 0; i < G_N_ELEMENTS(countries); i++)
        if (strcmp(countries[i].code, country) == 0)
            basket->country = &countries[i];
    if (!basket->country)
        input_complain(input, "country", "must be DE, CN or US");
    if (!*quote_secret())
        input_refuse(input, PROBLEM(arena, FORBIDDEN, "The sample shop's basket needs ORDERLY_QUOTE_SECRET."));
    if (input_is_accepted(input))
        request_call(request, skus, on_skus);
}
