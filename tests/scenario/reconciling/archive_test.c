/* Orders are made old by hand, and the shop's usual audit would miss the archived ones: `reconcile` stands in for it.
 */
#include "tests/scenario/reconciling/steps.h"

#include "common/domain/ids.h"
#include "tests/scenario/scenario.h"

#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define OWN_STACK "ORDERLY_BUYER_RATE=0 ORDERLY_COMPLETE_AFTER=1h"
#define AGE DAYS(9)

static void make_earlier(int64_t *time) {
    *time -= *time ? AGE : 0;
}

/* Moves all that is stored about the order into the past, and with it the id, which holds a time. */
static struct order grown_old(struct order order) {
    Order *document = stored_document(shop, order);
    document->id -= order_id_make(document->created_at, 0, 0) - order_id_make(document->created_at - AGE, 0, 0);
    make_earlier(&document->expires_at);
    make_earlier(&document->completes_at);
    EACH_IN (payment, document, payments)
        make_earlier(&payment->ended_at);
    EACH_IN (refund, document, refunds)
        make_earlier(&refund->ended_at);
    document_becomes(shop, order, pb_pack(story_arena, document));

    const char *id = id_format(story_arena, document->id), *age = text("interval '%" PRId64 " ms'", AGE);
    const char *const updates[] = {"orders.history SET",
                                   "orders.payment_reference SET",
                                   "inventory.hold SET",
                                   "inventory.seller_order SET",
                                   "payment.exception SET",
                                   "payment.attempt SET due_at = NULL,",
                                   text("payment.charge SET created_at = created_at - %s,", age),
                                   text("payment.refund SET settled_at = settled_at - %s,", age)};
    GString *script = g_string_append(arena_string(story_arena), "SET LOCAL session_replication_role = replica;");
    for (size_t i = 0; i < G_N_ELEMENTS(updates); i++)
        g_string_append_printf(script, "UPDATE %s order_id = %s WHERE order_id = %s;", updates[i], id, order.id);
    sql(shop, "%s UPDATE orders.orders SET id = %s, changed_at = changed_at - %s WHERE id = %s", script->str, id, age,
        order.id);
    return (struct order){id, order.buyer};
}

static struct order completed(struct order order) {
    buyer_pays(shop, order);
    staff_ship(shop, order);
    expect_status(buyer_posts(shop, order, "complete"), 200);
    return order;
}

static void all_is_quiet(void) {
    expect_sql(shop, "0",
               "SELECT count(*) FROM (TABLE orders.outbox UNION ALL TABLE inventory.outbox"
               " UNION ALL TABLE payment.outbox) AS envelope");
}

static const char *given_folder(void) {
    const char *folder = text("%s/%s", shop->stack->folder, own("archive"));
    EXPECT(mkdir(folder, S_IRWXU) == 0);
    shop->has_archived = true;
    return folder;
}

static const char *archiving(const char *folder) {
    return text("archive --older-than 8d --json --to '%s'", folder);
}

static json_t *printed(struct ending ending) {
    const char *output = expect_done(ending);
    return json_from(output, strlen(output));
}

/* As a user would read them. */
static json_t *lines_in(const char *folder) {
    return printed(
        program_runs("bash -o pipefail -c 'find %s -name \"*.jsonl.gz\" | sort | xargs -r zcat | jq -s .'", folder));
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

SCENARIO(old_finished_orders_move_to_a_file_and_the_books_still_agree, OWN_STACK) {
    const char *folder = given_folder();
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
    all_is_quiet();
    bought = grown_old(bought);
    limited = grown_old(limited);
    unshipped = grown_old(unshipped);
    cancelled = grown_old(cancelled);
    const json_t *shown = expect_order(shop, bought, "completed");
    const char *everything = "attempt charge history hold orders payment_reference refund seller_order";

    expect_like(printed(operator_runs(shop, "%s --dry-run", archiving(folder))), "{'archived': 3, 'files': 0}");
    expect_complaint(operator_runs(shop, "archive --older-than 6d --to %s", folder), "at least 7d");
    expect_complaint(operator_runs(shop, "archive --to %s", folder), "--older-than is missing");
    expect_complaint(operator_runs(shop, "%s/unmounted", archiving(folder)), "No such file");
    expect_text(traces_of(bought), everything);

    expect_like(printed(operator_runs(shop, "%s", archiving(folder))), "{'archived': 3, 'files': 1, 'unfinished': 1}");
    const json_t *lines = lines_in(folder);
    expect_like(lines, "[{'id': '%s'}, {'id': '%s'}, {'id': '%s'}]", bought.id, limited.id, cancelled.id);
    EXPECT(json_equal(value_at(lines, "0.order"), shown));
    expect_like(value_at(lines, "0"),
                "{'history': [{'to': 'pending_payment'}, {'to': 'paying'}, {'to': 'paid'}, {'to': 'shipping'},"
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
    expect_like(printed(operator_runs(shop, "%s", archiving(folder))), "{'archived': 0, 'files': 0}");

    expect_status(as_buyer(shop, "ada", "GET /v1/orders/%s", bought.id), 404);
    expect_reply(ordering(shop, "bob", "ticket", 1), 409, "{'code': 'limit_exceeded'}");
    EXPECT(strcmp(placed(again(click)).id, bought.id) != 0); /* the key has gone with its order */
}

SCENARIO(a_run_that_is_overtaken_or_killed_loses_nothing, OWN_STACK) {
    const char *folder = given_folder();
    given_stock(shop, "kettle", 2);
    struct order gone = completed(buyer_orders(shop, "ada", "kettle", 1));
    struct order changed = completed(buyer_orders(shop, "bob", "kettle", 1));
    all_is_quiet();
    gone = grown_old(gone);
    changed = grown_old(changed);

    PGconn *before_orders = database_session(shop), *before_money = database_session(shop);
    sql_in(before_orders, "BEGIN; SELECT FROM payment.archive_horizon FOR UPDATE");
    sql_in(before_money, "BEGIN; SELECT FROM payment.attempt WHERE order_id = %s FOR UPDATE", gone.id);
    const pid_t run = operator_starts(shop, archiving(folder));
    EVENTUALLY(json_array_size(lines_in(folder)) == 2, "no file was written");
    expect_order(shop, gone, "completed");
    expect_complaint(operator_runs(shop, "%s", archiving(folder)), "another run");
    expect_status(refunding(shop, changed, "{'amount': 300, 'reason': 'late'}"), 201);
    sql_in(before_orders, "ROLLBACK");
    expect_sql(shop, changed.id, "SELECT id FROM orders.orders WHERE id IN (%s, %s)", gone.id, changed.id);
    EXPECT(kill(run, SIGKILL) == 0 && waitpid(run, NULL, 0) == run);
    sql_in(before_money, "ROLLBACK");

    expect_text(traces_of(gone), "attempt charge hold");
    expect_order_like(shop, changed, "{'refunded_total': 300}");
    expect_clean(shop, "");
    expect_like(printed(operator_runs(shop, "%s", archiving(folder))), "{'archived': 0, 'active': 1}");
    expect_text(traces_of(gone), "");
    expect_like(those_like(lines_in(folder), "{'id': '%s'}", gone.id),
                "[{'order': {'status': 'completed'}}, {'order': null, 'charges': [{'amount': 1000}]}]");
    expect_clean(shop, "");
}

SCENARIO(money_that_moves_after_its_order_was_archived_goes_to_the_operators, OWN_STACK) {
    const char *folder = given_folder();
    given_stock(shop, "kettle", 1);
    const struct attempt attempt = buyer_pays(shop, buyer_orders(shop, "ada", "kettle", 1));
    const char *refund = text_at(expect_status(refunding(shop, attempt.order, "{'reason': 'unwanted'}"), 201), "id");
    expect_order(shop, attempt.order, "refunded");
    all_is_quiet();
    grown_old(attempt.order);
    expect_like(printed(operator_runs(shop, "%s", archiving(folder))), "{'archived': 1}");

    const json_t *payment = expect_status(at_the_provider(attempt, "{'outcome': 'succeeded', 'force': true}"), 200);
    expect_status(
        calling_back(shop, "bounce", "{'type': 'refund.updated', 'data': {'id': '%s', 'status': 'bounced'}}", refund),
        204);
    expect_sql(shop, "refund_bounced", "SELECT kind FROM payment.exception WHERE refund_id = '%s'", refund);
    expect_sql(shop, "unknown_payment 1000", "SELECT kind, amount FROM payment.exception WHERE reference = '%s'",
               text_at(payment, "charges.1.reference"));
    expect_clean(shop, "");
}
