#include "tests/support/scenario.h"

#define LINE "{'sku': '$kettle', 'quantity': 1}"

static void expect_nothing_stored(void) {
    buyer_orders(shop, "bob", "kettle", 1); /* had anything been queued, it would be ahead of this */
    expect_text(sql(shop, "SELECT count(*) FROM orders.orders WHERE buyer LIKE '%s'", own("%")), "1");
    expect_stock(shop, "kettle", .available = 9, .reserved = 1);
}

static struct call *sending(const char *body, size_t size) {
    return with_raw_body(body, size, ordering(shop, "ada", "kettle", 1));
}

static char *repeated(const char *piece, int times) {
    GString *all = arena_string(story_arena);
    for (int i = 0; i < times; i++)
        g_string_append(all, piece);
    return all->str;
}

SCENARIO(a_quantity_that_is_no_positive_integer_is_refused_by_name) {
    given_stock(shop, "kettle", 10);
    const char *const quantities[] = {"-1", "0", "1.5", "'1'", "null", "true", "[1]", "1000001", "4294967297"};
    for (size_t i = 0; i < G_N_ELEMENTS(quantities); i++)
        expect_invalid(ordering_with(shop, "ada", "{'lines': [{'sku': '$kettle', 'quantity': %s}]}", quantities[i]),
                       "quantity");
    expect_invalid(ordering_with(shop, "ada", "{'lines': [{'sku': '$kettle'}]}"), "quantity");
    expect_invalid(ordering_with(shop, "ada",
                                 "{'lines': [{'sku': '$kettle', 'quantity': 2}, {'sku': '$kettle', 'quantity': -1}]}"),
                   "quantity");
    expect_nothing_stored();
}

SCENARIO(other_unfit_fields_are_refused_by_name) {
    given_stock(shop, "kettle", 10);
    expect_invalid(ordering_with(shop, "ada", "{}"), "lines");
    expect_invalid(ordering_with(shop, "ada", "{'lines': []}"), "lines");
    expect_invalid(ordering_with(shop, "ada", "{'lines': " LINE "}"), "lines");
    expect_invalid(ordering_with(shop, "ada", "{'lines': [%s" LINE "]}", repeated(LINE ",", 100)), "lines");
    expect_invalid(ordering_with(shop, "ada", "{'lines': [{'sku': 7, 'quantity': 1}]}"), "sku");
    expect_invalid(ordering_with(shop, "ada", "{'lines': [" LINE "], 'expected_total': 9.99}"), "expected_total");
    expect_invalid(ordering_with(shop, "ada", "{'lines': [" LINE "], 'shipping_address': 'home'}"), "shipping_address");
    expect_invalid(ordering_with(shop, "ada", "{'lines': [" LINE "], 'note': '%s'}", repeated("n", 20000)), "note");
    expect_invalid(ordering_with(shop, "ada", "{'lines': [" LINE "], 'metadata': [1]}"), "metadata");
    expect_nothing_stored();
}

SCENARIO(a_buyer_cannot_grant_themselves_a_discount_or_order_as_another) {
    given_stock(shop, "kettle", 10);
    expect_invalid(ordering_with(shop, "ada", "{'lines': [" LINE "], 'discount': 999}"), "discount");
    expect_invalid(ordering_with(shop, "ada", "{'lines': [" LINE "], 'buyer': '$eve'}"), "buyer");
    expect_nothing_stored();
}

SCENARIO(a_body_that_is_not_json_is_refused) {
    given_stock(shop, "kettle", 10);
    const char *const bodies[] = {
        "",
        "lines=1",
        "{'lines': [" LINE,
        "{'lines': [" LINE "]} and more",
        "{'lines': [" LINE "], 'note': '\xff\xfe'}",
        "{'lines': [" LINE "], 'note': '\xc0\xaf'}",
        "{'lines': [" LINE "], 'note': '\\ud800'}",
        "{'lines': [" LINE "], 'note': 'a\\u0000b'}",
        repeated("[", 30000),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(bodies); i++)
        expect_problem(sending(spelled_out(bodies[i]), strlen(spelled_out(bodies[i]))), 400, "malformed_request");

    char *with_nul = spelled_out("{'lines': [" LINE "], 'note': 'a?b'}");
    const size_t size = strlen(with_nul);
    *strchr(with_nul, '?') = '\0';
    expect_problem(sending(with_nul, size), 400, "malformed_request");
    expect_nothing_stored();
}

SCENARIO(a_body_over_64_kib_is_refused) {
    given_stock(shop, "kettle", 10);
    const char *padded = text("%-65537s", spelled_out("{'lines': [" LINE "]}"));
    expect_problem(sending(padded, 65537), 413, "too_large");
    expect_problem(with_header("Transfer-Encoding: chunked", sending(padded, 65537)), 413, "too_large");
    expect_nothing_stored();
    expect_status(sending(padded, 65536), 201);
}

SCENARIO(an_order_needs_a_fit_idempotency_key) {
    given_stock(shop, "kettle", 10);
    const char *const keys[] = {NULL, repeated("k", 256), "tab\tinside", "cl\xc3\xa9"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        struct call *call = finished(with_key(keys[i], ordering(shop, "ada", "kettle", 1)));
        EXPECT(call->status == 400 || call->status == 422);
        EXPECT(strstr(text_at(call->json, "detail"), "Idempotency-Key"));
    }
    expect_nothing_stored();
    placed(with_key(repeated("k", 255), ordering(shop, "ada", "kettle", 1)));
}

SCENARIO(only_a_sound_token_places_an_order) {
    given_stock(shop, "kettle", 10);
    const char *secret = shop_fact(shop, "jwt_secret"), *hs256 = "{'alg': 'HS256'}";
    const char *claims = text("{'sub': '$ada', 'exp': %" PRId64 "}", (clock_now() + HOURS(1)) / SECONDS(1));
    char *unsigned_token = text("%s", signed_token(secret, "{'alg': 'none'}", claims));
    strrchr(unsigned_token, '.')[1] = '\0';
    const char *const tokens[] = {
        NULL,
        "nonsense",
        unsigned_token,
        shop_fact(shop, "admin_token"),
        signed_token(secret, "{'alg': 'none'}", claims),
        signed_token("another secret, of a respectable length", hs256, claims),
        signed_token(secret, hs256, "{'sub': '$ada', 'exp': 1700000000}"),
        signed_token(secret, hs256, "{'sub': '$ada'}"),
        signed_token(secret, hs256, "{'exp': 4102444800}"),
        signed_token(secret, hs256, "{'sub': '$ada', 'nbf': 4102444000, 'exp': 4102444800}"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(tokens); i++)
        expect_problem(with_token(tokens[i], ordering(shop, "ada", "kettle", 1)), 401, "unauthenticated");
    expect_nothing_stored();
    placed(with_token(signed_token(secret, hs256, claims), ordering(shop, "ada", "kettle", 1)));
}

SCENARIO(one_buyer_can_neither_see_nor_touch_the_order_of_another) {
    given_stock(shop, "kettle", 2);
    const struct order unpaid = placed(with_key("checkout", ordering(shop, "ada", "kettle", 1)));
    const struct order shipped = given_paid_order(shop, "ada", "kettle", 1);
    staff_ship(shop, shipped);

    expect_no_orders(shop, "eve");
    expect_reply(as_buyer(shop, "eve", "GET /v1/orders?idempotency_key=checkout"), 200, "{'data': []}");
    expect_problem(as_buyer(shop, "eve", "GET /v1/orders/%s", unpaid.id), 404, "not_found");
    expect_problem(as_buyer(shop, "eve", "GET /v1/orders/%s/history", unpaid.id), 404, "not_found");
    expect_problem(as_buyer(shop, "eve", "POST /v1/orders/%s/cancel", unpaid.id), 404, "not_found");
    expect_problem(as_buyer(shop, "eve", "POST /v1/orders/%s/payments {'provider': 'sandbox'}", unpaid.id), 404,
                   "not_found");
    expect_problem(as_buyer(shop, "eve", "POST /v1/orders/%s/complete", shipped.id), 404, "not_found");
    expect_problem(as_buyer(shop, "eve", "POST /v1/orders/%s/refund-requests {}", shipped.id), 404, "not_found");
    expect_order(shop, unpaid, "pending_payment");
    expect_order(shop, shipped, "shipped");
}

SCENARIO(awkward_text_comes_back_as_it_was_sent) {
    given_stock(shop, "kettle", 1);
    const char *awkward =
        "\\u0027); DROP TABLE orders; -- \\\" \\\\ %s {a,b} <b> \\n \xe8\x8c\xb6\xe5\xa3\xb6 \\ud83e\\uded6";
    const struct order order = placed(
        ordering_with(shop, "ada", "{'lines': [" LINE "], 'note': '%s', 'metadata': {'%s': 1}}", awkward, awkward));
    expect_order_like(shop, order, "{'note': '%s', 'metadata': {'%s': 1}}", awkward, awkward);
}

SCENARIO(decimals_in_metadata_come_back_as_they_were_sent) {
    given_stock(shop, "kettle", 2);
    const char *const samples[] = {"{'rate':0.1,'sum':19.99}", "{'sum':0.30000000000000004}"};
    for (size_t i = 0; i < G_N_ELEMENTS(samples); i++) {
        struct call *call = ordering_with(shop, "ada", "{'lines': [" LINE "], 'metadata': %s}", samples[i]);
        placed(call);
        EXPECT(strstr(call->reply->str, spelled_out(samples[i])));
    }
}
