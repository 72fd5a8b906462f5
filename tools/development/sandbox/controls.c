/* Routes with which tests and people steer the sandbox and read its books. */
#include "common/base/clock.h"
#include "common/telemetry/metrics.h"
#include "tools/development/sandbox/sandbox.h"
#include "tools/development/sandbox/sql.h"

void pay_waiting_refunds(struct sandbox *sandbox) {
    const json_t *paid = books_rows(sandbox->books, &sql_pay_waiting_refunds, "{sI}", "now", (json_int_t)clock_now());
    for (size_t i = 0; i < json_array_size(paid); i++)
        courier_post(sandbox->courier, "refund.updated", json_array_get(paid, i), sandbox->faults.refund_callbacks, 0);
}

void show_faults(struct sandbox *sandbox, struct exchange *exchange) {
    const struct faults *faults = &sandbox->faults;
    json_auto_t *shown = json_pack("{sb sI sf ss sI}", "down", faults->down, "latency_ms",
                                   (json_int_t)faults->latency_ms, "lose_replies", faults->lose_replies, "refunds",
                                   faults->refunds, "refund_callbacks", (json_int_t)faults->refund_callbacks);
    reply_json(exchange, 200, shown);
}

void set_faults(struct sandbox *sandbox, struct exchange *exchange) {
    static const char *const statuses[] = {"succeeded", "failed", "pending", "needs_attention", NULL};
    read_body(exchange, TEXTS("down", "latency_ms", "lose_replies", "refunds", "refund_callbacks"));
    const struct faults faults = {
        .down = read_flag(exchange, "down"),
        .latency_ms = read_int(exchange, "latency_ms", 0, MINUTES(10), 0),
        .lose_replies = read_share(exchange, "lose_replies"),
        .refunds = read_choice(exchange, "refunds", statuses, NO_FAULTS.refunds),
        .refund_callbacks = read_int(exchange, "refund_callbacks", 0, MAX_CALLBACK_COPIES, NO_FAULTS.refund_callbacks),
    };
    if (exchange->status)
        return;
    sandbox->faults = faults;
    if (strcmp(faults.refunds, "succeeded") == 0)
        pay_waiting_refunds(sandbox);
    show_faults(sandbox, exchange);
}

static void list(struct sandbox *sandbox, struct exchange *exchange, const struct sql *sql) {
    const char *encoded = http_query(exchange->request, "order_id");
    const char *order_id = encoded ? http_decode(exchange->request, encoded) : NULL;
    if (encoded && !order_id) {
        reply_problem(exchange, 400, "malformed_request", "order_id is not percent-encoded UTF-8.");
        return;
    }
    json_t *rows = books_rows(sandbox->books, sql, "{ss? ss}", "order_id", order_id, "pay_prefix", sandbox->pay_prefix);
    json_auto_t *page = json_pack("{sO}", "data", rows);
    reply_json(exchange, 200, page);
}

void list_payments(struct sandbox *sandbox, struct exchange *exchange) {
    list(sandbox, exchange, &sql_list_payments);
}

void list_charges(struct sandbox *sandbox, struct exchange *exchange) {
    list(sandbox, exchange, &sql_list_charges);
}

void list_refunds(struct sandbox *sandbox, struct exchange *exchange) {
    list(sandbox, exchange, &sql_list_refunds);
}

void bounce_refund(struct sandbox *sandbox, struct exchange *exchange) {
    const json_t *bounced = books_row(sandbox->books, &sql_bounce_refund, "{ss sI}", "id", exchange->subject, "now",
                                      (json_int_t)clock_now());
    if (bounced)
        courier_post(sandbox->courier, "refund.updated", bounced, sandbox->faults.refund_callbacks, 0);
    if (!bounced && books_row(sandbox->books, &sql_get_refund, "{ss}", "id", exchange->subject))
        reply_problem(exchange, 409, "illegal_transition", "Only a succeeded refund can bounce.");
    else
        query_refund(sandbox, exchange);
}

void show_health(G_GNUC_UNUSED struct sandbox *sandbox, struct exchange *exchange) {
    reply_text(exchange, 200, "text/plain", "ok\n");
}

void show_metrics(G_GNUC_UNUSED struct sandbox *sandbox, struct exchange *exchange) {
    GString *metrics = arena_string(exchange->arena);
    metrics_write(metrics);
    reply_text(exchange, 200, "text/plain; version=0.0.4", metrics->str);
}
