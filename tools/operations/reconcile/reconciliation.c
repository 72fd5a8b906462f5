#include "tools/operations/reconcile/audit.h"

#include "tools/operations/sql/reconcile/payment.h"

#include <string.h>

bool is_requested(const request_list *requests, const char *provider) {
    EACH (request, *requests)
        if (strcmp(request->provider, provider) == 0)
            return true;
    return false;
}

/* A provider whose settings were forgotten must not pass for clean. */
static bool check_providers(const struct book *book, const request_list *requests, int64_t date, struct error *err) {
    const int64_t day = date ? date : bill_day_of(bill_format_of(""), db_now(book->db)) - DAYS(1);
    struct db_rows *rows = db_query(book->db, &sql_list_paid_providers, DB_TIME(day), DB_TIME(day + DAYS(1)));
    if (!book_commit(book, err))
        return false;
    g_autoptr(GString) missing = g_string_new("");
    while (db_next(rows))
        if (!is_requested(requests, db_text(rows, "provider")))
            g_string_append_printf(missing, "%s%s", missing->len ? ", " : "", db_text(rows, "provider"));
    return missing->len == 0 ||
           error_set(err, "money moved through %s that day. Set that provider's settings, or give --bill",
                     missing->str);
}

static void note(struct audit_report *report, bool is_checked, const char *what, const struct error *err) {
    if (is_checked)
        return;
    g_autofree char *cause = g_utf8_make_valid(err->message, -1);
    LIST_ADD(report->arena, report->errors, arena_printf(report->arena, "could not %s: %s", what, cause));
}

const char *audit_report_outcome(const struct audit_report *report) {
    if (report->errors.count > 0)
        return "incomplete";
    return report->findings > 0 ? "findings" : "clean";
}

void audit_run(struct audit *audit, const request_list *requests, int64_t date) {
    struct audit_report *report = &audit->report;
    const struct book *payments = &audit->books.all[PAYMENT_BOOK];
    struct error err;
    note(report, db_connect(payments->db, &err), "reach the payment database", &err);
    if (report->errors.count > 0)
        return;
    note(report, check_stock(audit, &err), "check the stock", &err);
    note(report, check_orders(audit, &err), "check the orders", &err);
    EACH (request, *requests)
        note(report, check_bill(audit, request, &err),
             arena_printf(report->arena, "check the bill of %s", request->provider), &err);
    note(report, check_providers(payments, requests, date, &err), "check every bill", &err);
    db_query(payments->db, &sql_record_run, DB_TEXT(audit_report_outcome(report)), DB_INT(report->findings));
    note(report, book_commit(payments, &err), "record the run", &err);
}

void audit_drop(struct audit *audit) {
    books_drop(&audit->books);
}
