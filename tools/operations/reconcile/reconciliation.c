#include "tools/operations/reconcile/reconciliation.h"

#include <string.h>

bool is_requested(const request_list *requests, const char *provider) {
    EACH (request, *requests)
        if (strcmp(request->provider, provider) == 0)
            return true;
    return false;
}

/* A provider whose settings were forgotten must not pass for clean. */
static bool check_providers(const struct connection *payment, const request_list *requests, int64_t date,
                            struct error *err) {
    const int64_t day = date ? date : bill_day_of(bill_format_of(""), db_now(payment->db)) - DAYS(1);
    const text_list paid = payment_list_paid_providers(payment->db, day, day + DAYS(1));
    if (!connection_commit(payment, err))
        return false;
    g_autoptr(GString) missing = g_string_new("");
    EACH (provider, paid)
        if (!is_requested(requests, *provider))
            g_string_append_printf(missing, "%s%s", missing->len ? ", " : "", *provider);
    return missing->len == 0 ||
           error_set(err, "money moved through %s that day. Set that provider's settings, or give --bill",
                     missing->str);
}

static void note(struct reconciliation_report *report, bool is_checked, const char *what, const struct error *err) {
    if (is_checked)
        return;
    g_autofree char *cause = g_utf8_make_valid(err->message, -1);
    LIST_ADD(report->arena, report->errors, arena_printf(report->arena, "could not %s: %s", what, cause));
}

const char *reconciliation_outcome(const struct reconciliation_report *report) {
    if (report->errors.count > 0)
        return "incomplete";
    return report->findings > 0 ? "findings" : "clean";
}

void reconciliation_run(struct reconciliation *run, const request_list *requests, int64_t date) {
    struct reconciliation_report *report = &run->report;
    const struct connection *payments = run->connections.payment;
    struct error err;
    note(report, db_connect(payments->db, &err), "reach the payment database", &err);
    if (report->errors.count > 0)
        return;
    note(report, check_stock(run, &err), "check the stock", &err);
    note(report, check_orders(run, &err), "check the orders", &err);
    EACH (request, *requests)
        note(report, check_bill(run, request, &err),
             arena_printf(report->arena, "check the bill of %s", request->provider), &err);
    note(report, check_providers(payments, requests, date, &err), "check every bill", &err);
    payment_record_reconciliation(payments->db, reconciliation_outcome(report), report->findings);
    note(report, connection_commit(payments, &err), "record the run", &err);
}

void reconciliation_drop(struct reconciliation *run) {
    connections_drop(&run->connections);
}
