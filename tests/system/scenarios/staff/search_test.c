#include "tests/support/scenario.h"

static const char *ids_found(const char *query) {
    GString *ids = arena_string(story_arena);
    EACH_ELEMENT (order, whole_list(as_staff(shop, "GET /admin/v1/orders?limit=1&%s", query)))
        g_string_append_printf(ids, "%s%s", ids->len ? " " : "", text_at(order, "id"));
    return ids->str;
}

static void expect_found(const char *query, const char *ids) {
    const char *found;
    EVENTUALLY(strcmp(found = ids_found(query), ids) == 0, "expected %s to find \"%s\", not \"%s\"", query, ids, found);
}

SCENARIO(staff_find_orders_by_buyer_status_time_and_payment) {
    given_stock(shop, "kettle", 3);
    const struct order first = given_paid_order(shop, "ada", "kettle", 1);
    const json_t *paid = expect_order(shop, first, "paid");
    const int64_t moment = clock_now() + 1;
    clock_reaches(moment + 1);
    const struct order second = buyer_orders(shop, "ada", "kettle", 1), third = buyer_orders(shop, "bob", "kettle", 1);

    expect_found("buyer=$ada", text("%s %s", second.id, first.id));
    expect_found("buyer=$ada&status=paid", first.id);
    expect_found("buyer=$bob&status=paid", "");
    expect_found(text("from=%s", time_format(moment).text), text("%s %s", third.id, second.id));
    expect_found(text("buyer=$ada&to=%s", time_format(moment).text), first.id);
    expect_found(text("payment_reference=%s", text_at(paid, "payments.0.reference")), first.id);
    expect_found("payment_reference=none", "");
    expect_invalid(as_staff(shop, "GET /admin/v1/orders?status=lost"), "status");
    expect_invalid(as_staff(shop, "GET /admin/v1/orders?from=yesterday"), "from");
    expect_invalid(as_staff(shop, "GET /admin/v1/orders?buyer_id=$ada"), "buyer_id");
    expect_status(as_buyer(shop, "ada", "GET /v1/orders?_=1798761600"), 200);
}

SCENARIO(a_seller_sees_each_order_that_holds_a_line_of_theirs) {
    given_sku(shop, "kettle", 5, "{'seller': '$smith'}");
    given_sku(shop, "teapot", 5, "{'seller': '$smith'}");
    given_sku(shop, "mug", 5, "{'seller': '$potter'}");
    const struct order kettle = buyer_orders(shop, "ada", "kettle", 1), mug = buyer_orders(shop, "bob", "mug", 1);
    const struct order all =
        placed(ordering_with(shop, "cat",
                             "{'lines': [{'sku': '$kettle', 'quantity': 1},"
                             " {'sku': '$teapot', 'quantity': 1}, {'sku': '$mug', 'quantity': 1}]}"));
    expect_problem(ordering(shop, "dan", "kettle", 100), 409, "sold_out");
    expect_found("seller=$smith", text("%s %s", all.id, kettle.id));
    expect_found("seller=$potter", text("%s %s", all.id, mug.id));

    buyer_pays(shop, kettle);
    expect_found("seller=$smith&status=paid", kettle.id);
    expect_found("seller=$smith&status=pending_payment", all.id);
    expect_found("seller=$potter&buyer=$bob", mug.id);
    expect_found("seller=$nobody", "");
}

SCENARIO(open_requests_for_a_refund_are_listed_until_they_are_decided) {
    given_stock(shop, "kettle", 4);
    const char *since = sql(shop, "SELECT to_json(date_trunc('ms', now() AT TIME ZONE 'UTC')) #>> '{}'");
    struct order orders[4];
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++) {
        orders[i] = given_paid_order(shop, "ada", "kettle", 1);
        expect_status(buyer_posts(shop, orders[i], "refund-requests"), 200);
    }
    expect_status(staff_posts(shop, orders[1], "refund-requests/deny"), 200);
    expect_status(refunding(shop, orders[3], "{'reason': 'agreed', 'amount': 1}"), 201);

    const char *const filters[] = {text("from=%sZ", since), "buyer=$ada"};
    for (size_t i = 0; i < G_N_ELEMENTS(filters); i++)
        expect_like(whole_list(as_staff(shop, "GET /admin/v1/orders?refund_request=open&limit=1&%s", filters[i])),
                    "[{'id': '%s'}, {'id': '%s'}]", orders[2].id, orders[0].id);
    expect_sql(shop, "2", "SELECT count(*) FROM orders.refund_request WHERE order_id >= %s", orders[0].id);
    expect_invalid(as_staff(shop, "GET /admin/v1/orders?refund_request=yes"), "refund_request");
}
