/* What Postgres itself refuses, even from its superuser. */
#include "tests/support/scenario.h"

static struct order given_unpaid_order(void) {
    given_stock(shop, "kettle", 1);
    return buyer_orders(shop, "ada", "kettle", 1);
}

static const char *recorded_change(struct order order, const char *status) {
    return text("UPDATE orders.orders SET status = '%s', previous_status = status, version = version + 1,"
                " changed_version = version + 1, changed_at = now(), source = 'psql', reason = 'by hand' WHERE id = %s",
                status, order.id);
}

SCENARIO(postgres_refuses_an_illegal_change_however_well_it_is_recorded) {
    const struct order order = given_unpaid_order();
    expect_sql_refused(shop, "%s", recorded_change(order, "shipped"));
    expect_sql_refused(shop, "%s", recorded_change(order, "lost"));
    buyer_cancels(shop, order);
    expect_sql_refused(shop, "%s", recorded_change(order, "paid"));
    expect_sql_refused(
        shop, "INSERT INTO orders.orders (id, version, status, buyer, document) VALUES (1, 1, 'paid', '$eve', '')");
    expect_history(shop, order, "reserving pending_payment cancelled");
}

SCENARIO(postgres_refuses_a_legal_change_that_is_not_recorded) {
    const struct order order = given_unpaid_order();
    expect_sql_refused(shop, "UPDATE orders.orders SET status = 'paid' WHERE id = %s", order.id);
    expect_sql_refused(shop, "UPDATE orders.orders SET status = 'paid', version = version + 1 WHERE id = %s", order.id);
    expect_order(shop, order, "pending_payment");
}

SCENARIO(a_legal_and_recorded_change_from_sql_lands_in_the_history) {
    const struct order order = given_unpaid_order();
    buyer_pays(shop, order);
    sql(shop, "%s", recorded_change(order, "shipping"));
    expect_reply(as_staff(shop, "GET /admin/v1/orders/%s/history?limit=1", order.id), 200,
                 "{'data': [{'from': 'paid', 'to': 'shipping', 'source': 'psql', 'reason': 'by hand'}]}");
    staff_ship(shop, order);
}

SCENARIO(postgres_refuses_to_edit_history) {
    const struct order order = given_unpaid_order();
    expect_sql_refused(shop, "UPDATE orders.history SET to_status = 'paid' WHERE order_id = %s", order.id);
    expect_sql_refused(shop, "DELETE FROM orders.history WHERE order_id = %s", order.id);
    expect_sql_refused(shop, "TRUNCATE orders.history");
    expect_sql_refused(shop,
                       "INSERT INTO orders.history (order_id, version, at, from_status, to_status, source, reason)"
                       " VALUES (%s, 99, now(), 'pending_payment', 'paid', 'psql', 'by hand')",
                       order.id);
    expect_history(shop, order, "reserving pending_payment");
}

SCENARIO(postgres_refuses_a_negative_count_and_a_refund_beyond_the_total) {
    const struct order order = given_unpaid_order();
    expect_sql_refused(shop, "UPDATE inventory.sku SET available = -1, reserved = 2 WHERE sku = '$kettle'");
    expect_sql_refused(shop, "UPDATE orders.orders SET refunded_total = total + 1, version = version + 1 WHERE id = %s",
                       order.id);
}
