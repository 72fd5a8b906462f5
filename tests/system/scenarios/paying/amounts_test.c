#include "tests/support/scenario.h"

SCENARIO(an_order_is_paid_at_its_own_price_and_any_other_amount_is_flagged) {
    given_stock(shop, "kettle", 2);
    const struct order exact = buyer_orders(shop, "ada", "kettle", 1),
                       short_paid = buyer_orders(shop, "bob", "kettle", 1);
    staff_edit_sku(shop, "kettle", "{'price': 1200}");
    buyer_pays(shop, exact);
    expect_money(shop, exact, 1000, 0);

    const struct attempt attempt = buyer_starts_paying(shop, short_paid);
    expect_status(at_the_provider(attempt, "{'outcome': 'succeeded', 'amount': 999, 'callbacks': 3}"), 200);
    expect_like(expect_exception(shop, short_paid), "{'kind': 'wrong_amount', 'amount': 999, 'payment_id': '%s'}",
                attempt.id);
    expect_order_like(shop, short_paid, "{'status': 'pending_payment', 'payments': [{'status': 'failed'}]}");
    expect_stock(shop, "kettle", .reserved = 1, .sold = 1);
}

SCENARIO(the_right_number_in_another_currency_pays_nothing) {
    given_stock(shop, "kettle", 1);
    const struct attempt attempt = buyer_starts_paying(shop, buyer_orders(shop, "ada", "kettle", 1));
    expect_status(at_the_provider(attempt, "{'outcome': 'succeeded', 'currency': 'JPY'}"), 200);
    expect_like(expect_exception(shop, attempt.order), "{'kind': 'wrong_amount', 'currency': 'JPY'}");
    expect_order(shop, attempt.order, "pending_payment");
}

static void expect_exact_amounts(const char *sku, const char *currency, int64_t price, const char *on_the_page) {
    const struct attempt attempt = buyer_starts_paying(shop, buyer_orders(shop, "ada", sku, 1));
    const char *page = finished(call_to("", text("GET %s", attempt.pay_url)))->reply->str;
    if (!strstr(page, on_the_page))
        story_fails("the provider's page does not show %s: %s", on_the_page, page);
    provider_charges(attempt);
    expect_order_like(shop, attempt.order, "{'status': 'paid', 'currency': '%s', 'total': %" PRId64 "}", currency,
                      price);
    expect_status(refunding(shop, attempt.order, "{'amount': 101, 'reason': 'dented'}"), 201);
    expect_soon(to_sandbox(shop, "GET /charges?order_id=%s", attempt.order.id), 200,
                "{'data': [{'amount': %" PRId64 ", 'currency': '%s', 'refunded': 101}]}", price, currency);
}

SCENARIO(yen_and_dinars_keep_their_minor_units_and_do_not_mix) {
    given_sku(shop, "teacup", 2, "{'price': 500, 'currency': 'JPY'}");
    given_sku(shop, "dallah", 2, "{'price': 1230, 'currency': 'KWD'}");
    expect_exact_amounts("teacup", "JPY", 500, "500 JPY");
    expect_exact_amounts("dallah", "KWD", 1230, "1.230 KWD");
    expect_problem(
        ordering_with(shop, "ada", "{'lines': [{'sku': '$teacup', 'quantity': 1}, {'sku': '$dallah', 'quantity': 1}]}"),
        422, "mixed_currency");
    expect_stock(shop, "teacup", .available = 1, .sold = 1);
    expect_stock(shop, "dallah", .available = 1, .sold = 1);
}
