#include "tests/support/scenario.h"

static struct call *adjusting(const char *body) {
    return with_new_key(as_staff(shop, "POST /admin/v1/skus/$kettle/stock %s", body));
}

SCENARIO(editing_a_sku_never_touches_its_counts) {
    given_stock(shop, "kettle", 5);
    given_paid_order(shop, "ada", "kettle", 1);
    buyer_orders(shop, "bob", "kettle", 2);
    staff_edit_sku(shop, "kettle", "{'price': 1, 'sale_ends_at': '2099-01-01T08:00:00+08:00'}");
    expect_stock(shop, "kettle", .available = 2, .reserved = 2, .sold = 1);
    expect_like(those_like(whole_list(as_staff(shop, "GET /admin/v1/skus?limit=2")), "{'sku': '$kettle'}"),
                "[{'price': 1, 'sale_ends_at': '2099-01-01T00:00:00.000Z', 'reserved': 2}]");
}

SCENARIO(an_unfit_sku_is_refused_by_field) {
    const char *put = "PUT /admin/v1/skus/$kettle {'title': 'Kettle', %s}";
    expect_invalid(as_staff(shop, put, "'price': -1, 'currency': 'USD'"), "price");
    expect_invalid(as_staff(shop, put, "'price': 9.99, 'currency': 'USD'"), "price");
    expect_invalid(as_staff(shop, put, "'price': 9007199254740992, 'currency': 'USD'"), "price");
    expect_invalid(as_staff(shop, put, "'price': 1, 'currency': 'dollars'"), "currency");
    expect_invalid(as_staff(shop, put, "'price': 1, 'currency': 'USD', 'pay_window': 'soon'"), "pay_window");
    expect_invalid(as_staff(shop, put, "'price': 1, 'currency': 'USD', 'sale_starts_at': 'noon'"), "sale_starts_at");
    const char *import = "POST /admin/v1/sku-imports%s"
                         " {'skus': [{'sku': '%s', 'title': 'Kettle', 'price': 1, 'currency': 'USD', 'stock': 1}]}";
    expect_invalid(as_staff(shop, import, "", ".."), "sku");
    expect_invalid(as_staff(shop, import, "?dry_run=true", "$kettle"), "dry_run");
    expect_problem(as_staff(shop, "GET /admin/v1/skus/$kettle"), 404, "not_found");
    expect_problem(adjusting("{'delta': 1}"), 404, "not_found");
}

SCENARIO(held_units_cannot_be_adjusted_away) {
    given_stock(shop, "kettle", 5);
    buyer_orders(shop, "ada", "kettle", 2);
    expect_problem(adjusting("{'delta': -4}"), 409, "insufficient_stock");
    expect_reply(adjusting("{'delta': -3}"), 200, "{'available': 0, 'reserved': 2}");
}

SCENARIO(a_repeated_adjustment_counts_once) {
    given_stock(shop, "kettle", 0);
    struct burst retries = {0};
    for (int i = 0; i < 10; i++)
        burst_add(&retries, with_key("delivery", adjusting("{'delta': 7}")));
    expect_replies(&retries, 10, 200, "{'available': 7}");
    expect_problem(with_key("delivery", adjusting("{'delta': 8}")), 422, "idempotency_key_reused");
    expect_stock(shop, "kettle", .available = 7);
}

SCENARIO(the_ledger_lists_each_adjustment_with_its_reason_and_actor) {
    given_stock(shop, "kettle", 0);
    expect_status(adjusting("{'delta': 10, 'reason': 'delivery'}"), 200);
    expect_status(adjusting("{'delta': -20, 'reason': 'typing error'}"), 409);
    expect_status(adjusting("{'delta': -3, 'reason': 'broken'}"), 200);
    expect_like(whole_list(as_staff(shop, "GET /admin/v1/skus/$kettle/ledger?limit=1")),
                "[{'delta': -3, 'total': 7, 'reason': 'broken', 'actor': '*', 'at': '*'},"
                " {'delta': 10, 'total': 10, 'reason': 'delivery'}]");
}

SCENARIO(a_limit_that_is_set_during_a_sale_counts_earlier_orders) {
    given_stock(shop, "kettle", 10);
    given_paid_order(shop, "ada", "kettle", 1);
    buyer_cancels(shop, buyer_orders(shop, "ada", "kettle", 4));
    buyer_orders(shop, "ada", "kettle", 1);
    expect_stock(shop, "kettle", .available = 8, .reserved = 1, .sold = 1);
    staff_edit_sku(shop, "kettle", "{'limit_per_buyer': 3}");
    expect_problem(ordering(shop, "ada", "kettle", 2), 409, "limit_exceeded");
    buyer_orders(shop, "ada", "kettle", 1);
}
