#include "tests/system/scenarios/sales/drop.h"

#include "tests/support/scenario.h"

#define BOTH_SIZES "'lines': [{'sku': '$small', 'quantity': 1}, {'sku': '$large', 'quantity': 1}]"
#define ONE_SMALL "'lines': [{'sku': '$small', 'quantity': 1}]"

static struct call *claiming(const char *buyer, const char *claims, struct call *call) {
    return with_token(
        signed_token(shop_fact(shop, "jwt_secret"), "{'alg': 'HS256'}",
                     text("{'sub': '$%s', 'exp': %" PRId64 ", %s}", buyer, clock_now() / 1000 + 600, claims)),
        call);
}

SCENARIO(one_limit_counts_over_all_sizes) {
    given_drop(shop, 20, "'limit_per_buyer': 1");
    expect_problem(ordering_with(shop, "ada", "{" BOTH_SIZES "}"), 409, "limit_exceeded");
    struct burst clicks = {0};
    for (int i = 0; i < 20; i++)
        burst_add(&clicks, ordering(shop, "ada", i % 2 ? "small" : "large", 1));
    buyer_cancels(shop, order_from(value_at(expect_replies(&clicks, 1, 201, NULL), "0")));
    given_paid_order(shop, "ada", "large", 1);
    expect_problem(ordering(shop, "ada", "small", 1), 409, "limit_exceeded");
    expect_status(back_end_ordering(shop, "{'buyer': '$ada', 'ignore_sale_rules': true, " ONE_SMALL "}"), 201);
}

SCENARIO(accounts_that_cancel_and_reorder_run_out_of_attempts) {
    given_drop(shop, 1, "'attempts_per_buyer': 2");
    buyer_cancels(shop, buyer_orders(shop, "ada", "small", 1));
    buyer_cancels(shop, buyer_orders(shop, "ada", "large", 1));
    expect_stock(shop, "small", .available = 1);
    expect_problem(ordering(shop, "ada", "small", 1), 409, "too_many_attempts");
    buyer_orders(shop, "bob", "small", 1);
}

SCENARIO(a_hidden_sale_shows_neither_itself_nor_its_skus) {
    given_drop(shop, 2, "'hidden_until': '%s'", time_from_now(HOURS(1)));
    expect_problem(as_visitor(shop, "GET /v1/sales/$drop"), 404, "not_found");
    expect_soon(as_visitor(shop, "GET /v1/skus/$small"), 404, "{}");
    expect_soon(as_visitor(shop, "GET /v1/skus?sku=$small,$large"), 200, "{'data': []}");
    expect_reply(ordering(shop, "ada", "small", 1), 422, "{'code': 'unknown_sku'}");
    expect_reply(as_staff(shop, "GET /admin/v1/skus/$small"), 200, "{'sale': '$drop'}");

    expect_status(putting_drop(shop, "'hidden_until': '%s'", time_from_now(300)), 200);
    expect_soon(as_visitor(shop, "GET /v1/skus/$small"), 200, "{}");
    expect_soon(as_visitor(shop, "GET /v1/sales/$drop"), 200, "{'stock': [{'state': 'on_sale'}, {'available': 2}]}");
}

SCENARIO(only_the_shop_orders_a_hidden_sku_and_a_put_without_the_member_keeps_it_so) {
    given_sku(shop, "small", 2, "{'hidden': true}");
    staff_edit_sku(shop, "small", "{'price': 5}");
    expect_problem(as_visitor(shop, "GET /v1/skus/$small"), 404, "not_found");
    expect_problem(ordering(shop, "ada", "small", 1), 422, "unknown_sku");
    expect_status(back_end_ordering(shop, "{'buyer': '$ada', " ONE_SMALL "}"), 201);
    staff_edit_sku(shop, "small", "{'hidden': false}");
    expect_soon(ordering(shop, "bob", "small", 1), 201, "{}");
}

SCENARIO(groups_come_first_or_alone) {
    given_drop(shop, 9, "'starts_at': '%s', 'early_access': {'group': 'club', 'starts_at': '%s'}",
               time_from_now(HOURS(1)), time_from_now(-HOURS(1)));
    expect_problem(ordering(shop, "ada", "small", 1), 409, "not_on_sale");
    expect_status(claiming("bob", "'groups': ['club']", ordering(shop, "bob", "small", 1)), 201);

    expect_status(putting_drop(shop, "'required_group': 'club'"), 200);
    expect_soon(ordering(shop, "ada", "small", 1), 403, "{'code': 'forbidden'}");
    expect_status(back_end_ordering(shop, "{'buyer': '$ada', 'groups': ['club'], " ONE_SMALL "}"), 201);
}

SCENARIO(accounts_of_one_person_share_a_limit_and_an_entry, "ORDERLY_JWT_PERSON_CLAIM=phone") {
    given_drop(shop, 1, "'limit_per_buyer': 1, 'waitlist': {'offer_window': '1h'}");
    expect_problem(ordering(shop, "ada", "small", 1), 403, "forbidden");
    expect_status(claiming("ada", "'phone': '555'", ordering(shop, "ada", "small", 1)), 201);
    expect_problem(claiming("twin", "'phone': '555'", ordering(shop, "twin", "large", 1)), 409, "limit_exceeded");
    expect_status(claiming("bob", "'phone': '777'", entering(shop, "bob", "small", 1)), 201);
    expect_reply(claiming("rob", "'phone': '777'", entering(shop, "rob", "small", 1)), 200, "{'position': 1}");
    expect_reply(as_staff(shop, "DELETE /admin/v1/sales/$drop/entries/$bob"), 200, "{'status': 'withdrawn'}");
}

SCENARIO(bad_terms_name_their_field_and_what_was_read_can_be_put_back) {
    given_drop(shop, 1, "'waitlist': {'offer_window': '5m'}");
    expect_invalid(putting_drop(shop, "'skus': ['$small', '$small']"), "skus");
    expect_invalid(putting_drop(shop, "'ends_at': '%s'", time_from_now(-DAYS(1))), "ends_at");
    expect_invalid(putting_drop(shop, "'waitlist': {}"), "offer_window");
    expect_invalid(putting_drop(shop, "'waitlist': {'offer_window': '5m'}, 'early_access': {}"), "early_access");
    expect_problem(putting_drop(shop, "'skus': ['$nothing']"), 422, "unknown_sku");
    expect_invalid(as_staff(shop, "PUT /admin/v1/sales/$other {'title': 'x', 'skus': ['$small'], 'starts_at': '%s'}",
                            time_from_now(0)),
                   "skus");

    struct call *read = finished(as_staff(shop, "GET /admin/v1/sales/$drop"));
    const char *if_match = text("If-Match: %s", header_of(read, "ETag"));
    expect_status(with_header(if_match, with_raw_body(read->reply->str, read->reply->len,
                                                      as_staff(shop, "PUT /admin/v1/sales/$drop"))),
                  200);
    expect_status(putting_drop(shop, "'title': 'Other'"), 200);
    expect_problem(with_header(if_match, putting_drop(shop, "'title': 'Mine'")), 412, "version_changed");
    expect_status(as_staff(shop, "DELETE /admin/v1/sales/$drop"), 200);
    expect_problem(as_staff(shop, "GET /admin/v1/sales/$drop"), 404, "not_found");
}
