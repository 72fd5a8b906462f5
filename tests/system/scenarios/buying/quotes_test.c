#include "tests/support/scenario.h"

#define ONLY_QUOTES "ORDERLY_DIRECT_ORDERS=off"
#define HEADER "{'alg': 'HS256', 'typ': 'orderly-quote+jwt'}"
#define KETTLE "'lines': [{'sku': '$kettle', 'quantity': 1}]"

static const char *quote_until(int64_t time, const char *id, const char *terms) {
    return signed_token(
        shop_fact(shop, "quote_secret"), HEADER,
        text("{'sub': '$ada', 'exp': %.3f, 'jti': '%s', 'order': {%s}}", (double)time / 1000, id, terms));
}

static const char *quote(const char *id, const char *terms) {
    return quote_until(clock_now() + MINUTES(10), id, terms);
}

static struct call *placing(const char *buyer, const char *jws, const char *more) {
    return as_buyer(shop, buyer, "POST /v1/orders {'quote': '%s'%s}", jws, more);
}

SCENARIO(a_quote_makes_one_order_on_the_shops_terms, ONLY_QUOTES) {
    given_stock(shop, "kettle", 3);
    expect_problem(ordering(shop, "ada", "kettle", 1), 403, "forbidden");
    const char *terms = KETTLE ", 'discount': 100, 'shipping_fee': 495";
    const struct order order =
        order_from(expect_reply(placing("ada", quote("q1", terms), ", 'note': 'ring twice'"), 201,
                                "{'total': 1395, 'placed_by': 'staff', 'note': 'ring twice'}"));
    buyer_cancels(shop, order);
    expect_reply(placing("ada", quote_until(clock_now() + HOURS(1), "q1", terms), ""), 201, "{'id': '%s'}", order.id);
    expect_reply(placing("ada", quote_until(clock_now() - HOURS(1), "q1", terms), ""), 201, "{'id': '%s'}", order.id);
    expect_problem(placing("ada", quote("q1", KETTLE), ""), 422, "idempotency_key_reused");
    expect_reply(as_buyer(shop, "ada", "GET /v1/orders?quote_id=q1"), 200, "{'data': [{'id': '%s'}]}", order.id);
    expect_reply(with_key("q1", back_end_ordering(shop, "{'buyer': '$ada', " KETTLE "}")), 201, "{'total': 1000}");
}

SCENARIO(a_refusal_frees_the_quote, ONLY_QUOTES) {
    given_sku(shop, "kettle", 2, "{'limit_per_buyer': 1}");
    const struct order first = placed(placing("ada", quote("q1", KETTLE), ""));
    expect_problem(placing("ada", quote("q2", KETTLE), ""), 409, "limit_exceeded");
    buyer_cancels(shop, first);
    expect_status(placing("ada", quote("q2", KETTLE), ""), 201);
}

SCENARIO(a_bad_quote_is_refused_and_stores_nothing, ONLY_QUOTES) {
    given_stock(shop, "kettle", 1);
    const char *good = quote("q1", KETTLE), *cheap = quote("q1", KETTLE ", 'discount': 999");
    const char *claims =
        text("{'sub': '$ada', 'exp': %" PRId64 ", 'jti': 'q1', 'order': {" KETTLE "}}", clock_now() / 1000 + 60);
    const char *bad[] = {
        text("%.*s%s", (int)(strrchr(cheap, '.') - cheap), cheap, strrchr(good, '.')),
        signed_token(shop_fact(shop, "jwt_secret"), HEADER, claims),
        signed_token(shop_fact(shop, "quote_secret"), "{'alg': 'HS256', 'typ': 'JWT'}", claims),
        buyer_token(shop, own("ada")),
        quote_until(clock_now() + HOURS(25), "q1", KETTLE),
        quote("q1", text(KETTLE "%*s", 40000, "")),
        "quote",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        expect_problem(placing("ada", bad[i], ""), 422, "invalid_quote");
    expect_problem(placing("bob", good, ""), 422, "invalid_quote");
    expect_problem(placing("ada", quote_until(clock_now() - SECONDS(2), "q1", KETTLE), ""), 409, "quote_expired");
    expect_invalid(placing("ada", quote("q1", KETTLE ", 'buyer': 'bob'"), ""), "quote.order.buyer");
    expect_invalid(placing("ada", good, ", 'discount': 1"), "discount");
    expect_problem(with_token(good, as_visitor(shop, "GET /v1/orders")), 401, "unauthenticated");
    expect_reply(as_staff(shop, "GET /admin/v1/orders?buyer=$ada&status=rejected"), 200, "{'data': []}");
    expect_no_orders(shop, "ada");
}

SCENARIO(a_quote_that_expires_in_the_queue_makes_no_order, ONLY_QUOTES) {
    given_stock(shop, "kettle", 1);
    expect_status(as_visitor(shop, "GET /v1/skus/$kettle"), 200);
    process_freezes(shop, "inventory");
    const int64_t expires_at = clock_now() + SECONDS(1);
    struct call *queued =
        with_header("Prefer: respond-async", placing("ada", quote_until(expires_at, "q1", KETTLE), ""));
    expect_status(queued, 202);
    clock_reaches(expires_at);
    process_thaws(shop, "inventory");
    expect_problem(decided(shop, queued), 409, "quote_expired");
    expect_stock(shop, "kettle", .available = 1);
}

SCENARIO(the_buyer_fills_in_and_corrects_only_what_the_quote_left_open, ONLY_QUOTES) {
    given_stock(shop, "kettle", 1);
    const char *jws = expect_line(operator_runs(shop, "token quote %s --order '%s'", own("ada"),
                                                spelled_out("{" KETTLE ", 'shipping_address': {'country': 'DE'}}")));
    expect_invalid(placing("ada", jws, ", 'shipping_address': {'country': 'CH'}"), "shipping_address.country");
    const struct order order = order_from(
        expect_reply(placing("ada", jws, ", 'shipping_address': {'country': 'DE', 'city': 'Bon'}"), 201,
                     "{'shipping_address': {'country': 'DE', 'city': 'Bon'}, 'fixed_shipping_address': ['country']}"));
    const char *correcting = "PATCH /v1/orders/%s {'shipping_address': {%s}}";
    expect_invalid(as_buyer(shop, "ada", correcting, order.id, "'country': null"), "shipping_address.country");
    expect_problem(as_buyer(shop, "bob", correcting, order.id, "'city': 'Bonn'"), 404, "not_found");
    expect_reply(as_buyer(shop, "ada", correcting, order.id, "'city': 'Bonn'"), 200,
                 "{'shipping_address': {'country': 'DE', 'city': 'Bonn'}}");
    buyer_pays(shop, order);
    expect_problem(as_buyer(shop, "ada", correcting, order.id, "'city': 'Ulm'"), 409, "illegal_transition");
}

SCENARIO(a_shop_can_let_buyers_correct_an_address_until_picking_begins, "ORDERLY_BUYER_CORRECTS_UNTIL=picking") {
    given_stock(shop, "kettle", 1);
    const struct order order = given_paid_order(shop, "ada", "kettle", 1);
    const char *correcting = "PATCH /v1/orders/%s {'shipping_address': {'city': '%s'}}";
    expect_status(as_buyer(shop, "ada", correcting, order.id, "Bonn"), 200);
    expect_status(staff_posts(shop, order, "prepare"), 200);
    expect_problem(as_buyer(shop, "ada", correcting, order.id, "Ulm"), 409, "illegal_transition");
}
