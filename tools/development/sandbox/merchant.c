/* The generic protocol, as docs/payments.md defines it. */
#include "common/domain/money.h"
#include "tools/development/sandbox/sandbox.h"
#include "tools/development/sandbox/sql.h"

json_t *describe_payment(struct sandbox *sandbox, const char *id) {
    json_t *payment =
        books_row(sandbox->books, &sql_get_payment, "{ss ss}", "id", id, "pay_prefix", sandbox->pay_prefix);
    json_object_set(payment, "charges", books_rows(sandbox->books, &sql_charges_of_payment, "{ss}", "id", id));
    return payment;
}

void query_payment(struct sandbox *sandbox, struct exchange *exchange) {
    const json_t *payment = describe_payment(sandbox, exchange->subject);
    if (payment)
        reply_json(exchange, 200, payment);
    else
        reply_problem(exchange, 404, "unknown_payment", "There is no such payment.");
}

void create_payment(struct sandbox *sandbox, struct exchange *exchange) {
    read_body(exchange, NULL);
    const char *order_id = read_text(exchange, "order_id", REQUIRED_TEXT);
    const json_int_t amount = read_int(exchange, "amount", 1, MONEY_MAX, REQUIRED_INT);
    const char *currency = read_currency(exchange, "currency", REQUIRED_TEXT);
    const char *description = read_text(exchange, "description", "");
    const char *return_url = read_text(exchange, "return_url", "");
    if (*return_url && !g_regex_match_simple("^https?://[^\\x00-\\x1f\\x7f]+\\z", return_url, G_REGEX_CASELESS, 0))
        reply_problem(exchange, 422, "invalid_request", "return_url must be an http or https URL.");
    if (exchange->status)
        return;
    books_rows(sandbox->books, &sql_create_payment, "{ss ss ss sI ss ss ss}", "id", exchange->subject, "token",
               random_name(exchange->arena, ""), "order_id", order_id, "amount", amount, "currency", currency,
               "description", description, "return_url", return_url);
    query_payment(sandbox, exchange);
}

void close_payment(struct sandbox *sandbox, struct exchange *exchange) {
    books_rows(sandbox->books, &sql_close_payment, "{ss}", "id", exchange->subject);
    query_payment(sandbox, exchange);
}

void query_refund(struct sandbox *sandbox, struct exchange *exchange) {
    const json_t *refund = books_row(sandbox->books, &sql_get_refund, "{ss}", "id", exchange->subject);
    if (refund)
        reply_json(exchange, 200, refund);
    else
        reply_problem(exchange, 404, "unknown_refund", "There is no such refund.");
}

static const json_t *add_refund(struct sandbox *sandbox, const char *id, json_t *request) {
    const json_t *refundable = books_row(sandbox->books, &sql_get_refundable, "O", request);
    const bool fits = refundable && int_at(request, "amount") <= int_at(refundable, "amount");
    const char *status = fits ? sandbox->faults.refunds : "failed";
    const char *reason = !refundable                        ? "There is no such charge in that currency."
                         : !fits                            ? "The amount exceeds what is left of the charge."
                         : strcmp(status, "succeeded") != 0 ? "The sandbox was told to answer so."
                                                            : NULL;
    json_object_update_new(request, json_pack("{ss ss ss? sI}", "id", id, "status", status, "reason", reason, "now",
                                              (json_int_t)clock_now()));
    const json_t *refund = books_row(sandbox->books, &sql_add_refund, "O", request);
    courier_post(sandbox->courier, "refund.updated", refund, sandbox->faults.refund_callbacks, 0);
    return refund;
}

void create_refund(struct sandbox *sandbox, struct exchange *exchange) {
    read_body(exchange, NULL);
    read_text(exchange, "payment_id", REQUIRED_TEXT);
    read_text(exchange, "reference", REQUIRED_TEXT);
    read_int(exchange, "amount", 1, MONEY_MAX, REQUIRED_INT);
    read_currency(exchange, "currency", REQUIRED_TEXT);
    if (exchange->status)
        return;
    const json_t *known = books_row(sandbox->books, &sql_get_refund, "{ss}", "id", exchange->subject);
    reply_json(exchange, 200, known ? known : add_refund(sandbox, exchange->subject, exchange->body));
}

void send_bill(struct sandbox *sandbox, struct exchange *exchange) {
    int64_t midnight = 0;
    if (!time_parse(arena_printf(exchange->arena, "%sT00:00:00Z", exchange->subject), &midnight)) {
        reply_problem(exchange, 422, "invalid_request", "The day must be written as YYYY-MM-DD.");
        return;
    }
    const json_t *rows = books_rows(sandbox->books, &sql_get_bill, "{sI sI}", "from", (json_int_t)midnight, "to",
                                    (json_int_t)midnight + DAYS(1));
    GString *bill =
        g_string_append(arena_string(exchange->arena), "type,payment_id,refund_id,reference,amount,currency,at\r\n");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        g_string_append_printf(bill, "%s,%s,%s,%s,%" JSON_INTEGER_FORMAT ",%s,%s\r\n", text_at(row, "type"),
                               text_at(row, "payment_id"), text_at(row, "refund_id"), text_at(row, "reference"),
                               int_at(row, "amount"), text_at(row, "currency"), time_format(int_at(row, "at")).text);
    }
    g_string_append_printf(bill, "end,,,,%zu,,\r\n", json_array_size(rows));
    reply_text(exchange, 200, "text/csv; charset=utf-8", bill->str);
}
