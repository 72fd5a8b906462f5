#include "tests/system/scenarios/reconciling/reconcile.h"

#include "tests/support/scenario.h"

#define RESTOCK_ONE "{'reason': 'broken', 'lines': [{'sku': '$kettle', 'quantity': 1}], 'restock': true}"

static void refund_succeeds(struct order order, const char *body) {
    expect_status(refunding(shop, order, "%s", body), 201);
    expect_order_like(shop, order, "{'refunds': [{'status': 'succeeded'}]}");
}

SCENARIO(every_ordinary_fate_of_an_order_is_clean) {
    given_stock(shop, "kettle", 20);
    given_sku(shop, "gift", 1, "{'price': 0}");
    buyer_orders(shop, "ada", "gift", 1);
    buyer_orders(shop, "ada", "kettle", 1);
    buyer_starts_paying(shop, buyer_orders(shop, "bob", "kettle", 1));
    expect_problem(ordering(shop, "cy", "kettle", 100), 409, "sold_out");
    refund_succeeds(given_paid_order(shop, "dee", "kettle", 2), RESTOCK_ONE);
    refund_succeeds(given_paid_order(shop, "eve", "kettle", 2), "{'reason': 'broken'}");

    const struct attempt twice = buyer_pays(shop, buyer_orders(shop, "fay", "kettle", 1));
    expect_status(at_the_provider(twice, "{'outcome': 'succeeded', 'force': true}"), 200);
    const struct attempt late = buyer_starts_paying(shop, buyer_orders(shop, "gus", "kettle", 1));
    expect_status(buyer_posts(shop, late.order, "cancel"), 202);
    expect_order(shop, late.order, "cancelled");
    expect_status(at_the_provider(late, "{'outcome': 'succeeded', 'force': true}"), 200);
    const struct attempt wrong = buyer_starts_paying(shop, buyer_orders(shop, "hal", "kettle", 1));
    expect_status(at_the_provider(wrong, "{'outcome': 'succeeded', 'amount': 999}"), 200);

    const struct outcome outcome = operator_runs(shop, "reconcile --date %.10s", time_format(clock_now()).text);
    EXPECT(g_pattern_match_simple(
        "Books: * SKUs, * orders.\nBill of sandbox for * (download): * rows.\n  *: charges *, refunds *.\n*Clean.\n",
        expect_success(outcome)));
    expect_like(expect_exception(shop, wrong.order), "{'kind': 'wrong_amount'}");
}

SCENARIO(counts_that_differ_from_the_ledger_or_the_holds_are_found_even_once_resolved) {
    given_stock(shop, "kettle", 5);
    given_stock(shop, "mug", 5);
    buyer_orders(shop, "ada", "mug", 2);
    sql(shop, "UPDATE inventory.sku SET available = 6 WHERE sku = '$kettle'");
    sql(shop, "UPDATE inventory.sku SET reserved = 1, sold = 1 WHERE sku = '$mug'");
    const json_t *found = expect_findings(shop, "--repair", "stock_ledger stock_count");
    expect_like(found, "[{'detail': 'The counts of $kettle add up to 6, but its ledger to 5.', 'new': true},"
                       " {'reference': '$mug -1 +1', 'repairable': false, 'new': true}]");

    expect_status(
        as_staff(shop, "POST /admin/v1/exceptions/%s/resolve {'resolution': 'seen'}", text_at(found, "0.exception_id")),
        200);
    const struct outcome outcome = operator_runs(shop, "reconcile");
    expect_number(outcome.status, 1);
    EXPECT(g_pattern_match_simple("stock_ledger: The counts *\nstock_count: *\n2 findings.\n", outcome.output));

    sql(shop, "UPDATE inventory.sku SET available = 5 WHERE sku = '$kettle'");
    sql(shop, "UPDATE inventory.sku SET reserved = 2, sold = 0 WHERE sku = '$mug'");
    expect_clean(shop, "");
}

SCENARIO(lost_settlements_are_found_and_repaired) {
    given_stock(shop, "kettle", 6);
    const struct order paid = buyer_orders(shop, "ada", "kettle", 1),
                       cancelled = buyer_orders(shop, "bob", "kettle", 1);
    const struct order restocked = given_paid_order(shop, "cy", "kettle", 2);
    table_refuses(shop, "inventory.hold", "order_id = %s AND state = 'sold'", paid.id);
    buyer_pays(shop, paid);
    message_is_lost(shop, "inventory.hold");
    table_refuses(shop, "inventory.hold", "order_id = %s AND state = 'released'", cancelled.id);
    buyer_cancels(shop, cancelled);
    message_is_lost(shop, "inventory.hold");
    table_refuses(shop, "inventory.hold", "order_id = %s AND restocked > 0", restocked.id);
    refund_succeeds(restocked, RESTOCK_ONE);
    message_is_lost(shop, "inventory.hold");

    const json_t *found = expect_findings(shop, "", "hold_unsettled hold_unsettled hold_unsettled");
    expect_like(those_like(found, "{'order_id': '%s'}", paid.id),
                "[{'detail': 'Of $kettle, order %s should have 1 sold, but inventory has 1 held.'}]", paid.id);
    expect_stock(shop, "kettle", .available = 2, .reserved = 2, .sold = 2);
    const char *queue = "GET /admin/v1/exceptions?status=open&source";
    expect_like(those_like(whole_list(as_staff(shop, "%s=reconciliation", queue)), "{'order_id': '%s'}", paid.id),
                "[{'kind': 'hold_unsettled', 'source': 'reconciliation'}]");
    expect_like(those_like(whole_list(as_staff(shop, "%s=payments", queue)), "{'order_id': '%s'}", paid.id), "[]");
    expect_invalid(as_staff(shop, "%s=other", queue), "source");
    expect_repairs(shop, "", 3);
    expect_stock(shop, "kettle", .available = 4, .sold = 2);
}

SCENARIO(a_lost_report_of_money_is_found_and_repaired) {
    given_stock(shop, "kettle", 3);
    const struct order unheard = buyer_orders(shop, "ada", "kettle", 1);
    table_refuses(shop, "orders.orders", "id = %s AND status = 'paid'", unheard.id);
    provider_charges(buyer_starts_paying(shop, unheard));
    message_is_lost(shop, "orders.orders");

    const struct order unsent = given_paid_order(shop, "bob", "kettle", 1);
    table_refuses(shop, "payment.refund", "order_id = %s", unsent.id);
    expect_status(refunding(shop, unsent, "{'reason': 'late', 'amount': 300}"), 201);
    message_is_lost(shop, "payment.refund");

    const struct order unreported = given_paid_order(shop, "cy", "kettle", 1);
    table_refuses(shop, "orders.orders", "id = %s AND refunded_total > 0", unreported.id);
    expect_status(refunding(shop, unreported, "{'reason': 'broken'}"), 201);
    message_is_lost(shop, "orders.orders");

    expect_like(expect_findings(shop, "", "charge_not_applied refund_not_sent refund_not_applied"),
                "[{'order_id': '%s', 'amount': 1000}, {'order_id': '%s', 'amount': 300}, {'order_id': '%s'}]",
                unheard.id, unsent.id, unreported.id);
    expect_repairs(shop, "", 3);
    expect_order(shop, unheard, "paid");
    expect_order(shop, unreported, "refunded");
    expect_money(shop, unsent, 1000, 300);
    expect_money(shop, unreported, 1000, 1000);
}

SCENARIO(units_held_for_no_order_or_past_its_end_are_found_and_released) {
    given_stock(shop, "kettle", 3);
    const struct order overdue = buyer_orders(shop, "ada", "kettle", 1);
    Order *document = stored_document(shop, overdue);
    document->expires_at = clock_now() - HOURS(2);
    document_becomes(shop, overdue, pb_pack(story_arena, document));
    sql(shop, "INSERT INTO inventory.hold (order_id, sku, buyer, state, quantity, restocked, counted)"
              " VALUES (9223372036854775807, '$kettle', '$bob', 'held', 2, 0, false);"
              "UPDATE inventory.sku SET available = 0, reserved = 3 WHERE sku = '$kettle'");
    expect_findings(shop, "", "order_overdue hold_without_order");
    expect_repairs(shop, "", 2);
    expect_order(shop, overdue, "cancelled");
    expect_stock(shop, "kettle", .available = 3);
}

/* Plants with one statement, and puts right with another. */
static void expect_found_while(const char *planted, const char *put_right, const char *kinds) {
    sql(shop, "%s", planted);
    EACH_ELEMENT (finding, expect_findings(shop, "--repair", kinds))
        expect_like(finding, "{'repairable': false, 'repaired': false}");
    sql(shop, "%s", put_right);
    queue_is_emptied(shop);
}

static void expect_found_after_edit(const char *table, const char *where, const char *edit, const char *undo,
                                    const char *kinds) {
    expect_found_while(text("UPDATE %s SET %s WHERE %s", table, edit, where),
                       text("UPDATE %s SET %s WHERE %s", table, undo, where), kinds);
}

SCENARIO(what_no_message_can_repair_is_found_and_left_alone) {
    given_stock(shop, "kettle", 1);
    const struct order order = given_paid_order(shop, "ada", "kettle", 1);
    refund_succeeds(order, "{'reason': 'late', 'amount': 600}");
    expect_promises_kept(shop);
    const char *ours = text("order_id = %s", order.id), *paid_by = text("payment_id = 'P%s_1'", order.id);
    expect_found_after_edit("inventory.hold", ours, "state = 'released'", "state = 'sold'",
                            "stock_count hold_mismatch");
    expect_found_after_edit("payment.charge", ours, "amount = 999", "amount = 1000", "charge_mismatch");
    expect_found_after_edit("payment.charge", paid_by, "order_id = order_id + 1", "order_id = order_id - 1",
                            "paid_without_charge charge_without_order");
    expect_found_after_edit("payment.refund", ours, "status = 'failed'", "status = 'succeeded'", "refund_mismatch");
    expect_found_after_edit("payment.refund", ours, "amount = 1001", "amount = 600", "refund_mismatch refund_total");
    expect_found_after_edit("orders.orders", text("id = %s", order.id), "version = version + 1, refunded_total = 1",
                            "version = version + 1, refunded_total = 600", "refund_total");

    Order *document = stored_document(shop, order);
    const bytes sound = pb_pack(story_arena, document);
    document->payments[0]->pays_order = false;
    document_becomes(shop, order, pb_pack(story_arena, document));
    expect_findings(shop, "", "charge_not_returned paid_without_charge");
    document_becomes(shop, order, BYTES("\xff", 1));
    expect_findings(shop, "", "order_damaged");
    document_becomes(shop, order, sound);
    queue_is_emptied(shop);
    expect_clean(shop, "");
}

SCENARIO(a_finding_that_an_operator_has_resolved_is_neither_counted_nor_repaired) {
    given_stock(shop, "kettle", 1);
    const struct order order = buyer_orders(shop, "ada", "kettle", 1);
    table_refuses(shop, "orders.orders", "id = %s AND status = 'paid'", order.id);
    provider_charges(buyer_starts_paying(shop, order));
    message_is_lost(shop, "orders.orders");
    const char *entry = text_at(expect_findings(shop, "", "charge_not_applied"), "0.exception_id");
    expect_status(as_staff(shop, "POST /admin/v1/exceptions/%s/resolve {'resolution': 'returned by hand'}", entry),
                  200);
    expect_like(reconciles(shop, 0, "--repair"), "{'findings': [], 'accepted': 1}");
    expect_order(shop, order, "paying");
    queue_is_emptied(shop);
    expect_repairs(shop, "", 1);
}

SCENARIO(a_message_that_waits_for_its_service_is_no_finding) {
    given_stock(shop, "kettle", 1);
    const struct order order = buyer_orders(shop, "ada", "kettle", 1);
    expect_promises_kept(shop);
    process_freezes(shop, "inventory");
    buyer_pays(shop, order);
    const json_t *report = reconciles(shop, 2, "--wait 200ms --repair");
    expect_like(report, "{'findings': [], 'errors': ['*'], 'bills': [{'provider': 'sandbox'}]}");
    EXPECT(strstr(text_at(report, "errors.0"), "messages from order0 to inventory are still on their way after 200ms"));

    /* The sequence shows when a run has grown suspicious and begun to wait. */
    const char *view = "CREATE OR REPLACE VIEW orders.reconcile_outbox AS SELECT envelope_id, queue FROM orders.outbox";
    sql(shop,
        "CREATE SEQUENCE orders.looks; GRANT USAGE ON orders.looks TO PUBLIC;"
        "%s WHERE (SELECT nextval('orders.looks')) > 0",
        view);
    const struct program run = operator_starts(shop, "reconcile --wait 5m");
    expect_sql(shop, "t", "SELECT last_value > 2 FROM orders.looks");
    process_thaws(shop, "inventory");
    expect_success(program_ends(run));
    sql(shop, "%s; DROP SEQUENCE orders.looks", view);
}

SCENARIO(what_cannot_be_checked_is_never_called_clean) {
    provider_has_faults(shop, "{'down': true}");
    expect_could_not_check(shop, "", "could not check the bill of sandbox");
    provider_recovers(shop);

    sql(shop, "ALTER VIEW inventory.reconcile_hold RENAME TO hidden");
    expect_could_not_check(shop, "", "could not check the stock: the inventory database failed");
    sql(shop, "ALTER VIEW inventory.hidden RENAME TO reconcile_hold");

    sql(shop,
        "CREATE OR REPLACE VIEW orders.reconcile_ownership AS SELECT shards << 1 AS shards, number, frozen, version "
        "FROM orders.ownership");
    expect_could_not_check(shop, "--wait 100ms", "only 63 of the 64 shards");
    sql(shop, "CREATE OR REPLACE VIEW orders.reconcile_ownership AS SELECT shards, number, frozen, version "
              "FROM orders.ownership");

    expect_could_not_check(shop, "--date 2026-02-30", "--date is");
    expect_could_not_check(shop, "--date 2999-01-01", "has not begun yet");
    expect_could_not_check(shop, "--bill sandbox", "--bill is");
    expect_could_not_check(shop, "--bill sandbx=bill.csv", "--bill names \"sandbx\"");
    expect_could_not_check(shop, "--bill sandbox=a --bill sandbox=b", "twice");
    expect_could_not_check(shop, text("--bill sandbox=%s/none", shop->stack->folder), "No such file");
    expect_could_not_check(shop, text("--bill sandbox=%s", shop->stack->folder), "not a regular file");
    expect_number(program_runs("'" ORDERLY_BIN_DIR "/orderly' reconcile --dir %s/none", shop->stack->folder).status, 2);
}

SCENARIO(the_views_cannot_be_written_to) {
    expect_text(sql(shop, "SELECT count(*) > 6, count(*) FILTER (WHERE is_updatable = 'YES' AND has_table_privilege("
                          "viewowner, format('%%I.%%I', table_schema, table_name), 'INSERT, UPDATE, DELETE'))"
                          " FROM information_schema.views JOIN pg_views"
                          " ON (schemaname, viewname) = (table_schema, table_name) WHERE table_name ~ '^reconcile_'"),
                "t 0");
}
