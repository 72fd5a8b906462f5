#include "tests/support/scenario.h"

#define ADDRESS "{'name': 'Ada', 'phone': '+44 7700 900123', 'country': 'GB', 'line1': '%s'}"

static struct order order_to(const char *buyer, const char *street) {
    return placed(ordering_with(shop, buyer,
                                "{'lines': [{'sku': '$kettle', 'quantity': 1}], 'note': 'Side door in %s',"
                                " 'shipping_address': " ADDRESS "}",
                                street, street));
}

/* Whether any row of any service holds the text, be it in a text column or inside bytes. */
static bool is_stored(const char *words) {
    return strcmp(sql(shop,
                      "SELECT bool_or(query_to_xml(format('SELECT t::text FROM %%I.%%I t', schemaname, tablename),"
                      "                            true, false, '')::text ~ ('%s|' || encode('%s', 'hex')))"
                      " FROM pg_tables WHERE schemaname IN ('gateway', 'orders', 'inventory', 'payment', 'timeout')",
                      words, words),
                  "t") == 0;
}

SCENARIO(erasing_a_buyer_removes_addresses_and_notes_and_keeps_the_amounts) {
    given_stock(shop, "kettle", 3);
    const struct order shipped = order_to("ada", "Mill Lane"), cancelled = order_to("ada", "Mill Lane");
    const struct order of_another = order_to("bob", "Quay Street");
    buyer_pays(shop, shipped);
    staff_ship(shop, shipped);
    buyer_cancels(shop, cancelled);
    expect_problem(ordering_with(shop, "ada", "{'lines': [{'sku': '$kettle', 'quantity': 9}], 'note': 'Mill Lane'}"),
                   409, "sold_out");
    EXPECT(is_stored("Mill Lane"));

    expect_reply(as_staff(shop, "POST /admin/v1/buyers/$ada/erase {'reason': 'asked'}"), 200, "{'buyer': '$ada'}");
    expect_reply(as_staff(shop, "GET /admin/v1/audit?limit=1"), 200, "{'data': [{'reason': 'asked'}]}");
    expect_status(as_staff(shop, "POST /admin/v1/buyers/$ada/erase"), 200);
    expect_order_like(shop, shipped,
                      "{'shipping_address': null, 'note': null, 'status': 'shipped', 'total': 1000,"
                      " 'lines': [{'quantity': 1}], 'payments': [{'status': 'succeeded'}]}");
    expect_order_like(shop, cancelled, "{'shipping_address': null, 'note': null}");
    expect_order_like(shop, of_another, "{'shipping_address': {'line1': 'Quay Street'}, 'note': '*'}");
    expect_promises_kept(shop);
    EXPECT(!is_stored("Mill Lane"));
}

SCENARIO(each_staff_action_is_audited_with_its_actor_and_outcome) {
    given_stock(shop, "kettle", 1);
    const struct order order = buyer_orders(shop, "ada", "kettle", 1);
    expect_status(staff_posts(shop, order, "prepare {'reason': 'rush'}"), 409);
    expect_status(staff_posts(shop, order, "cancel {'reason': 'fraud'}"), 200);

    const json_t *history = expect_status(as_staff(shop, "GET /admin/v1/orders/%s/history", order.id), 200);
    expect_soon(
        as_staff(shop, "GET /admin/v1/audit?limit=4"), 200,
        "{'data': [{'method': 'POST', 'path': '/admin/v1/orders/%s/cancel', 'status': 200, 'actor': '%s'},"
        " {'method': 'POST', 'path': '/admin/v1/orders/%s/prepare', 'status': 409, 'reason': 'rush', 'at': '*'},"
        " {'method': 'POST', 'path': '/admin/v1/skus/$kettle/stock', 'status': 200},"
        " {'method': 'PUT', 'path': '/admin/v1/skus/$kettle', 'status': 201}]}",
        order.id, text_at(history, "data.0.actor"), order.id);
}

SCENARIO(an_orders_audit_entries_say_why_each_thing_was_done) {
    given_stock(shop, "kettle", 2);
    const struct order order = given_paid_order(shop, "ada", "kettle", 1);
    expect_status(staff_posts(shop, order, "cancel {'reason': 'fraud', 'force': true}"), 409);
    expect_status(staff_posts(shop, order, "ship {'carrier': 'Post', 'tracking_number': 'A1', 'reason': 'VIP'}"), 200);
    expect_status(staff_posts(shop, buyer_orders(shop, "bob", "kettle", 1), "cancel {'reason': 'another'}"), 200);
    expect_status(refunding(shop, order, "{'reason': 'dent', 'amount': 100}"), 201);
    expect_status(staff_posts(shop, order, "recheck {'reason': 'slow'}"), 200);
    expect_status(as_staff(shop, "POST /admin/v1/orders/%%30%s/redrive {'reason': '<b>stuck'}", order.id), 200);

    const json_t *page = expect_soon(as_staff(shop, "GET /admin/v1/orders/%s/audit?limit=3", order.id), 200,
                                     "{'data': [{'reason': '<b>stuck', 'order_id': '%s'}, {'reason': 'slow'},"
                                     " {'reason': 'dent', 'status': 201}]}",
                                     order.id);
    expect_soon(
        as_staff(shop, "GET /admin/v1/orders/%s/audit?cursor=%s", order.id, text_at(page, "next_cursor")), 200,
        "{'data': [{'reason': 'VIP', 'status': 200}, {'reason': 'fraud', 'status': 409}], 'next_cursor': null}");
}

SCENARIO(an_action_whose_reason_cannot_be_stored_is_not_carried_out) {
    given_stock(shop, "kettle", 1);
    const struct order order = buyer_orders(shop, "ada", "kettle", 1);
    sql(shop, "ALTER TABLE gateway.audit ADD CONSTRAINT mistake CHECK (reason IS NULL) NOT VALID");
    expect_problem(staff_posts(shop, order, "cancel {'reason': 'fraud'}"), 500, "internal_error");
    sql(shop, "ALTER TABLE gateway.audit DROP CONSTRAINT mistake");
    expect_order(shop, order, "pending_payment");
}
