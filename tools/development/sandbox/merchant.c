/* The generic protocol, as docs/payments.md defines it. */
#include "common/domain/money.h"
#include "common/telemetry/metrics.h"
#include "tools/development/sandbox/sandbox.h"
#include "tools/development/sandbox/sql.h"

json_t *describe_payment(struct sandbox *sandbox, const char *id) {
    json_t *payment =
        database_row(sandbox->database, &sql_get_payment, "{ss ss}", "id", id, "pay_prefix", sandbox->pay_prefix);
    json_object_set(payment, "charges", database_rows(sandbox->database, &sql_charges_of_payment, "{ss}", "id", id));
    return payment;
}

void query_payment(struct sandbox *sandbox, struct request *request) {
    const json_t *payment = describe_payment(sandbox, request->subject);
    if (payment)
        reply_json(request, 200, payment);
    else
        reply_problem(request, 404, "unknown_payment", "There is no such payment.");
}

METRIC(creates_limited, INFRASTRUCTURE, "orderly_sandbox_rate_limited_total", "Creates that were refused as too many.");

/* A bucket that holds a second's worth. */
static bool is_within_rate(struct sandbox *sandbox) {
    const int64_t now = clock_monotonic() * 1000,
                  paid_until = MAX(sandbox->creates_paid_until, now) + G_USEC_PER_SEC / sandbox->faults.rate;
    if (paid_until > now + G_USEC_PER_SEC)
        return false;
    sandbox->creates_paid_until = paid_until;
    return true;
}

void create_payment(struct sandbox *sandbox, struct request *request) {
    if (sandbox->faults.rate && !is_within_rate(sandbox)) {
        metric_add(&creates_limited, 0, 1);
        reply_problem(request, 429, "rate_limited", "The sandbox was told to take fewer new payments a second.");
        return;
    }
    read_body(request, NULL);
    const char *order_id = read_text(request, "order_id", REQUIRED_TEXT);
    const json_int_t amount = read_int(request, "amount", 1, MONEY_MAX, REQUIRED_INT);
    const char *currency = read_currency(request, "currency", REQUIRED_TEXT);
    const char *description = read_text(request, "description", "");
    const char *return_url = read_text(request, "return_url", "");
    if (*return_url && !g_regex_match_simple("^https?://[^\\x00-\\x1f\\x7f]+\\z", return_url, G_REGEX_CASELESS, 0))
        reply_problem(request, 422, "invalid_request", "return_url must be an http or https URL.");
    if (request->status)
        return;
    database_rows(sandbox->database, &sql_create_payment, "{ss ss ss sI ss ss ss}", "id", request->subject, "token",
                  random_name(request->arena, ""), "order_id", order_id, "amount", amount, "currency", currency,
                  "description", description, "return_url", return_url);
    query_payment(sandbox, request);
}

void close_payment(struct sandbox *sandbox, struct request *request) {
    database_rows(sandbox->database, &sql_close_payment, "{ss}", "id", request->subject);
    query_payment(sandbox, request);
}

void query_refund(struct sandbox *sandbox, struct request *request) {
    const json_t *refund = database_row(sandbox->database, &sql_get_refund, "{ss}", "id", request->subject);
    if (refund)
        reply_json(request, 200, refund);
    else
        reply_problem(request, 404, "unknown_refund", "There is no such refund.");
}

const json_t *add_refund(struct sandbox *sandbox, const char *id, json_t *wanted) {
    const json_t *refundable = database_row(sandbox->database, &sql_get_refundable, "O", wanted);
    const bool fits = refundable && int_at(wanted, "amount") <= int_at(refundable, "amount");
    const char *status = !fits ? "failed" : json_object_get(wanted, "outside") ? "succeeded" : sandbox->faults.refunds;
    const char *reason = !refundable                        ? "There is no such charge in that currency."
                         : !fits                            ? "The amount exceeds what is left of the charge."
                         : strcmp(status, "succeeded") != 0 ? "The sandbox was told to answer so."
                                                            : NULL;
    json_object_update_new(wanted, json_pack("{ss ss ss? sI}", "id", id, "status", status, "reason", reason, "now",
                                             (json_int_t)clock_now()));
    return database_row(sandbox->database, &sql_add_refund, "O", wanted);
}

void create_refund(struct sandbox *sandbox, struct request *request) {
    read_body(request, NULL);
    read_text(request, "payment_id", REQUIRED_TEXT);
    read_text(request, "reference", REQUIRED_TEXT);
    read_int(request, "amount", 1, MONEY_MAX, REQUIRED_INT);
    read_currency(request, "currency", REQUIRED_TEXT);
    if (request->status)
        return;
    const json_t *known = database_row(sandbox->database, &sql_get_refund, "{ss}", "id", request->subject);
    const json_t *refund = known ? known : add_refund(sandbox, request->subject, request->body);
    if (!known)
        callback_sender_add(sandbox->callbacks, "refund.updated", refund, sandbox->faults.refund_callbacks, 0);
    reply_json(request, 200, refund);
}

void send_bill(struct sandbox *sandbox, struct request *request) {
    int64_t midnight = 0;
    if (!time_parse(arena_printf(request->arena, "%sT00:00:00Z", request->subject), &midnight)) {
        reply_problem(request, 422, "invalid_request", "The day must be written as YYYY-MM-DD.");
        return;
    }
    const json_t *rows = database_rows(sandbox->database, &sql_get_bill, "{sI sI}", "from", (json_int_t)midnight, "to",
                                       (json_int_t)midnight + DAYS(1));
    GString *bill =
        g_string_append(arena_string(request->arena), "type,payment_id,refund_id,reference,amount,currency,at\r\n");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        g_string_append_printf(bill, "%s,%s,%s,%s,%" JSON_INTEGER_FORMAT ",%s,%s\r\n", text_at(row, "type"),
                               text_at(row, "payment_id"), text_at(row, "refund_id"), text_at(row, "reference"),
                               int_at(row, "amount"), text_at(row, "currency"), time_format(int_at(row, "at")).text);
    }
    g_string_append_printf(bill, "end,,,,%zu,,\r\n", json_array_size(rows));
    reply_text(request, 200, "text/csv; charset=utf-8", bill->str);
}
