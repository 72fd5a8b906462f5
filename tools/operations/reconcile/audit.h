/* One run of `orderly reconcile`: its three checks, and what becomes of their findings. */
#pragma once

#include "tools/operations/reconcile/books.h"
#include "tools/operations/reconcile/report.h"

/* A check concludes once it holds this many findings. */
enum { FINDINGS_AT_ONCE = 5000 };

struct audit {
    struct books books;
    struct audit_report report;
    bool repairs;
};

struct bill_request {
    const char *provider;
    const char *path;      /* NULL has the bill downloaded */
    int64_t date;          /* that date's midnight in UTC; 0 for the file's own day, or else yesterday */
    unsigned decimal_mark; /* or 0 */
};

MUST_CHECK bool check_stock(struct audit *audit, struct error *err);
MUST_CHECK bool check_orders(struct audit *audit, struct error *err);
MUST_CHECK bool check_bill(struct audit *audit, const struct bill_request *request, struct error *err);

/* Sets `is_repaired` on each of these findings that is gone. */
typedef bool repair_verifier(struct audit *audit, struct finding *const *findings, size_t count, struct error *err);
/* Queues the findings, repairs them if that was asked for, reports them, and empties the list. */
MUST_CHECK bool audit_conclude(struct audit *audit, struct findings *findings, repair_verifier *verify,
                               struct error *err);
