/* The shop's usual audit would miss the archived ones: `reconcile` stands in for it. */
#include "tests/system/scenarios/reconciling/archiving.h"

#include "tests/support/scenario.h"

#include <signal.h>
#include <sys/wait.h>

#define OWN_STACK "ORDERLY_BUYER_RATE=0 ORDERLY_COMPLETE_AFTER=1h"

static struct order completed(struct order order) {
    buyer_pays(shop, order);
    staff_ship(shop, order);
    expect_status(buyer_posts(shop, order, "complete"), 200);
    return order;
}

/* The tables that have a row about the order. */
static const char *traces_of(struct order order) {
    const char *const tables[] = {"orders.history",         "orders.payment_reference", "inventory.hold",
                                  "inventory.seller_order", "payment.attempt",          "payment.charge",
                                  "payment.refund"};
    GString *query = arena_string(story_arena);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        g_string_append_printf(query, " UNION SELECT '%s' FROM %s WHERE order_id = %s", strchr(tables[i], '.') + 1,
                               tables[i], order.id);
    return sql(shop,
               "SELECT string_agg(name, ' ' ORDER BY name) FROM (SELECT 'orders' FROM orders.orders WHERE id = %s %s)"
               " AS trace (name)",
               order.id, query->str);
}

SCENARIO(old_finished_orders_move_to_a_file_and_the_records_still_agree, OWN_STACK) {
    shop->has_archived = true;
    const char *folder = given_folder(shop);
    given_sku(shop, "kettle", 10, "{'seller': 'acme'}");
    given_sku(shop, "ticket", 5, "{'limit_per_buyer': 1}");
    struct call *click =
        ordering_with(shop, "ada", "{'lines': [{'sku': '$kettle', 'quantity': 2}], 'note': '水\\n壶'}");
    struct order bought = completed(placed(click));
    expect_status(
        refunding(shop, bought, "{'lines': [{'sku': '$kettle', 'quantity': 1}], 'restock': true, 'reason': 'dented'}"),
        201);
    expect_order_like(shop, bought, "{'refunded_total': 1000}");
    struct order limited = completed(buyer_orders(shop, "bob", "ticket", 1));
    struct order unshipped = given_paid_order(shop, "cy", "kettle", 1),
                 cancelled = buyer_orders(shop, "di", "kettle", 1);
    buyer_cancels(shop, cancelled);
    const struct order recent = completed(buyer_orders(shop, "eve", "kettle", 1));
    all_is_quiet(shop);
    bought = grown_old(shop, bought);
    limited = grown_old(shop, limited);
    unshipped = grown_old(shop, unshipped);
    cancelled = grown_old(shop, cancelled);
    const json_t *shown = expect_order(shop, bought, "completed");
    const char *everything = "attempt charge history hold orders payment_reference refund seller_order";

    expect_like(archives(shop, folder, "--dry-run"), "{'archived': 3, 'files': 0}");
    expect_wrong_usage(operator_runs(shop, "archive --older-than 6d --to %s", folder), "from 7d");
    expect_wrong_usage(operator_runs(shop, "archive --to %s", folder), "--older-than is missing");
    expect_complaint(operator_runs(shop, "%s/unmounted", archiving(folder)), "No such file");
    expect_text(traces_of(bought), everything);

    expect_like(archives(shop, folder, ""), "{'archived': 3, 'files': 1, 'unfinished': 1}");
    const json_t *lines = lines_in(folder);
    expect_like(lines, "[{'id': '%s'}, {'id': '%s'}, {'id': '%s'}]", bought.id, limited.id, cancelled.id);
    EXPECT(json_equal(value_at(lines, "0.order"), shown));
    expect_like(value_at(lines, "0"),
                "{'format': 1,"
                " 'history': [{'to': 'pending_payment'}, {'to': 'paying'}, {'to': 'paid'}, {'to': 'shipping'},"
                " {'to': 'shipped', 'actor': '*'}, {'to': 'completed'}], 'holds': [{'quantity': 2, 'restocked': 1}],"
                " 'charges': [{'amount': 2000}], 'refunds': [{'amount': 1000, 'status': 'succeeded'}]}");
    expect_text(traces_of(bought), "");
    expect_text(traces_of(cancelled), "");
    expect_text(traces_of(limited), "hold");
    expect_order(shop, unshipped, "paid");
    expect_order(shop, recent, "completed");
    expect_stock(shop, "kettle", .available = 7, .sold = 3);
    expect_clean(shop, "");
    expect_could_not_check(shop, text("--date %.10s", time_format(clock_now() - AGE).text), "has been archived");
    expect_like(archives(shop, folder, ""), "{'archived': 0, 'files': 0}");

    expect_status(as_buyer(shop, "ada", "GET /v1/orders/%s", bought.id), 404);
    expect_reply(ordering(shop, "bob", "ticket", 1), 409, "{'code': 'limit_exceeded'}");
    EXPECT(strcmp(placed(again(click)).id, bought.id) != 0); /* the key has gone with its order */
}

SCENARIO(a_run_that_is_overtaken_or_killed_loses_nothing, OWN_STACK) {
    shop->has_archived = true;
    const char *folder = given_folder(shop);
    given_stock(shop, "kettle", 2);
    struct order gone = completed(buyer_orders(shop, "ada", "kettle", 1));
    struct order changed = completed(buyer_orders(shop, "bob", "kettle", 1));
    all_is_quiet(shop);
    gone = grown_old(shop, gone);
    changed = grown_old(shop, changed);

    PGconn *before_orders = database_session(shop), *before_money = database_session(shop);
    sql_in(before_orders, "BEGIN; SELECT FROM payment.archive_horizon FOR UPDATE");
    sql_in(before_money, "BEGIN; SELECT FROM payment.attempt WHERE order_id = %s FOR UPDATE", gone.id);
    const struct program run = operator_starts(shop, "%s", archiving(folder));
    EVENTUALLY(json_array_size(lines_in(folder)) == 2, "no file was written");
    expect_order(shop, gone, "completed");
    expect_complaint(operator_runs(shop, "%s", archiving(folder)), "another run");
    expect_status(refunding(shop, changed, "{'amount': 300, 'reason': 'late'}"), 201);
    sql_in(before_orders, "ROLLBACK");
    expect_sql(shop, changed.id, "SELECT id FROM orders.orders WHERE id IN (%s, %s)", gone.id, changed.id);
    EXPECT(kill(run.pid, SIGKILL) == 0 && waitpid(run.pid, NULL, 0) == run.pid);
    sql_in(before_money, "ROLLBACK");

    expect_text(traces_of(gone), "attempt charge hold");
    expect_order_like(shop, changed, "{'refunded_total': 300}");
    expect_clean(shop, "");
    expect_like(archives(shop, folder, ""), "{'archived': 0, 'active': 1}");
    expect_text(traces_of(gone), "");
    expect_like(those_like(lines_in(folder), "{'id': '%s'}", gone.id),
                "[{'order': {'status': 'completed'}}, {'order': null, 'charges': [{'amount': 1000}]}]");
    expect_clean(shop, "");
}

SCENARIO(money_that_moves_after_its_order_was_archived_goes_to_the_operators, OWN_STACK) {
    shop->has_archived = true;
    const char *folder = given_folder(shop);
    given_stock(shop, "kettle", 1);
    const struct attempt attempt = buyer_pays(shop, buyer_orders(shop, "ada", "kettle", 1));
    const char *refund = text_at(expect_status(refunding(shop, attempt.order, "{'reason': 'unwanted'}"), 201), "id");
    expect_order(shop, attempt.order, "refunded");
    all_is_quiet(shop);
    grown_old(shop, attempt.order);
    expect_like(archives(shop, folder, ""), "{'archived': 1}");

    const json_t *payment = expect_status(at_the_provider(attempt, "{'outcome': 'succeeded', 'force': true}"), 200);
    expect_status(
        calling_back(shop, "bounce", "{'type': 'refund.updated', 'data': {'id': '%s', 'status': 'bounced'}}", refund),
        204);
    expect_sql(shop, "refund_bounced", "SELECT kind FROM payment.exception WHERE refund_id = '%s'", refund);
    expect_sql(shop, "unknown_payment 1000", "SELECT kind, amount FROM payment.exception WHERE reference = '%s'",
               text_at(payment, "charges.1.reference"));
    expect_clean(shop, "");
}

SCENARIO(the_report_of_sales_outlasts_its_orders, OWN_STACK) {
    shop->has_archived = true;
    given_stock(shop, "kettle", 10);
    const struct order order = completed(buyer_orders(shop, "ada", "kettle", 2));
    const char *const units = "SELECT sum(units) FROM orders.sales WHERE span = 'sku quarter' AND sku = '$kettle'";
    expect_sql(shop, "2", "%s", units);
    all_is_quiet(shop);
    grown_old(shop, order);
    expect_like(archives(shop, given_folder(shop), ""), "{'archived': 1}");
    buyer_pays(shop, buyer_orders(shop, "bob", "kettle", 3));
    expect_sql(shop, "5", "%s", units);
}
