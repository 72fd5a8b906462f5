/* One run of `orderly reconcile`: its three checks, and what becomes of their findings. */
#pragma once

#include "tools/operations/reconcile/connections.h"

/* A check concludes once it holds this many findings. */
enum { FINDINGS_AT_ONCE = 5000 };

struct bill_summary {
    const char *provider;
    struct short_text date;
    const char *source; /* "file", "download", or "absent" if the provider has none */
    bool is_whole_day;
    int64_t rows, in_flight, undecided;
    struct bill_totals totals;
};

/* Starts with its first two members. */
struct reconciliation_report {
    struct arena *arena;
    void (*show_finding)(const struct reconciliation_report *report,
                         const struct finding *finding); /* before it is counted */
    int64_t findings, queued, unqueued, repairable, repaired, accepted;
    int64_t skus, orders;
    LIST(struct bill_summary) bills;
    LIST(const char *) errors; /* each names something that could not be checked */
};

/* "clean", "findings" or "incomplete". */
const char *reconciliation_outcome(const struct reconciliation_report *report);

struct reconciliation {
    struct connections connections;
    struct reconciliation_report report;
    bool repairs, recovers;
};

struct bill_request {
    const char *provider;
    const char *path;      /* NULL has the bill downloaded */
    int64_t date;          /* that date's midnight in UTC; 0 for the file's own day, or else yesterday */
    unsigned decimal_mark; /* or 0 */
};
typedef LIST(struct bill_request) request_list;
bool is_requested(const request_list *requests, const char *provider);

/* Runs every check. What fails is noted in the report, and does not stop the others. `date` is as in the requests. */
void reconciliation_run(struct reconciliation *run, const request_list *requests, int64_t date);
void reconciliation_drop(struct reconciliation *run);

/* recover.c. For a database that has gone back in time. */
/* Has every open order send again what its state implies: its timer, its payment and its refunds. */
MUST_CHECK bool recover_open_orders(struct connections *connections, struct error *err);

MUST_CHECK bool check_stock(struct reconciliation *run, struct error *err);
MUST_CHECK bool check_orders(struct reconciliation *run, struct error *err);
MUST_CHECK bool check_bill(struct reconciliation *run, const struct bill_request *request, struct error *err);

/* Sets `is_repaired` on each of these findings that is gone. */
typedef bool repair_verifier(struct reconciliation *run, finding_refs findings, struct error *err);
/* Queues the findings, repairs them if that was asked for, reports them, and empties the list. */
MUST_CHECK bool reconciliation_conclude(struct reconciliation *run, struct findings *findings, repair_verifier *verify,
                                        struct error *err);
