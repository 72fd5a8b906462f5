/* Routes with which tests and people steer the sandbox and read its database. */
#include "common/base/clock.h"
#include "common/telemetry/metrics.h"
#include "tools/development/sandbox/sandbox.h"
#include "tools/development/sandbox/sql.h"

void pay_waiting_refunds(struct sandbox *sandbox) {
    const json_t *paid =
        database_rows(sandbox->database, &sql_pay_waiting_refunds, "{sI}", "now", (json_int_t)clock_now());
    for (size_t i = 0; i < json_array_size(paid); i++)
        callback_sender_add(sandbox->callbacks, "refund.updated", json_array_get(paid, i),
                            sandbox->faults.refund_callbacks, 0);
}

void show_faults(struct sandbox *sandbox, struct request *request) {
    const struct faults *faults = &sandbox->faults;
    json_auto_t *shown =
        json_pack("{sb sI sf ss sI sI}", "down", faults->down, "latency_ms", (json_int_t)faults->latency_ms,
                  "lose_replies", faults->lose_replies, "refunds", faults->refunds, "refund_callbacks",
                  (json_int_t)faults->refund_callbacks, "rate", (json_int_t)faults->rate);
    reply_json(request, 200, shown);
}

void set_faults(struct sandbox *sandbox, struct request *request) {
    static const char *const statuses[] = {"succeeded", "failed", "pending", "needs_attention", NULL};
    read_body(request, TEXTS("down", "latency_ms", "lose_replies", "refunds", "refund_callbacks", "rate"));
    const struct faults faults = {
        .down = read_flag(request, "down"),
        .latency_ms = read_int(request, "latency_ms", 0, MINUTES(10), 0),
        .lose_replies = read_share(request, "lose_replies"),
        .refunds = read_choice(request, "refunds", statuses, NO_FAULTS.refunds),
        .refund_callbacks = read_int(request, "refund_callbacks", 0, MAX_CALLBACK_COPIES, NO_FAULTS.refund_callbacks),
        .rate = read_int(request, "rate", 0, G_USEC_PER_SEC, 0),
    };
    if (request->status)
        return;
    sandbox->faults = faults;
    if (strcmp(faults.refunds, "succeeded") == 0)
        pay_waiting_refunds(sandbox);
    show_faults(sandbox, request);
}

static void list(struct sandbox *sandbox, struct request *request, const struct sql *sql) {
    const char *encoded = http_query(request->http, "order_id");
    const char *order_id = encoded ? http_decode(request->http, encoded) : NULL;
    if (encoded && !order_id) {
        reply_problem(request, 400, "malformed_request", "order_id is not percent-encoded UTF-8.");
        return;
    }
    json_t *rows =
        database_rows(sandbox->database, sql, "{ss? ss}", "order_id", order_id, "pay_prefix", sandbox->pay_prefix);
    json_auto_t *page = json_pack("{sO}", "data", rows);
    reply_json(request, 200, page);
}

void list_payments(struct sandbox *sandbox, struct request *request) {
    list(sandbox, request, &sql_list_payments);
}

void list_charges(struct sandbox *sandbox, struct request *request) {
    list(sandbox, request, &sql_list_charges);
}

void list_refunds(struct sandbox *sandbox, struct request *request) {
    list(sandbox, request, &sql_list_refunds);
}

void bounce_refund(struct sandbox *sandbox, struct request *request) {
    const json_t *bounced = database_row(sandbox->database, &sql_bounce_refund, "{ss sI}", "id", request->subject,
                                         "now", (json_int_t)clock_now());
    if (bounced)
        callback_sender_add(sandbox->callbacks, "refund.updated", bounced, sandbox->faults.refund_callbacks, 0);
    if (!bounced && database_row(sandbox->database, &sql_get_refund, "{ss}", "id", request->subject))
        reply_problem(request, 409, "illegal_transition", "Only a succeeded refund can bounce.");
    else
        query_refund(sandbox, request);
}

void show_health(G_GNUC_UNUSED struct sandbox *sandbox, struct request *request) {
    reply_text(request, 200, "text/plain", "ok\n");
}

void show_metrics(G_GNUC_UNUSED struct sandbox *sandbox, struct request *request) {
    GString *metrics = arena_string(request->arena);
    metrics_write(metrics);
    reply_text(request, 200, "text/plain; version=0.0.4", metrics->str);
}
