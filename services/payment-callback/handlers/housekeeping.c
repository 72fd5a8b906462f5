#include "services/payment-callback/handlers/handlers.h"
#include "services/payment-callback/providers/registry.h"
#include "services/payment-callback/store/sql.h"

enum { MAX_ROWS_PRUNED = 2000 };

METRIC(overdue_calls, INFRASTRUCTURE, "orderly_provider_calls_overdue",
       "Provider calls not begun a minute after they fell due.");
METRIC(open_exceptions, MONEY, "orderly_exceptions_open",
       "Unresolved entries in the operators' queue. Those from `reconciliation` are its open findings.", "source");
METRIC(reconciled_at, MONEY, "orderly_last_reconciliation_timestamp_seconds",
       "When `orderly reconcile` last ended, as Unix time; 0 if it never ran.");
METRIC(was_complete, MONEY, "orderly_last_reconciliation_complete", "1 if that run could check everything.");

static void look_for_overdue_calls(struct batch *batch) {
    exception_list exceptions = {0};
    int64_t overdue = 0;
    for (struct db_rows *rows = db_query(batch->db, &sql_count_overdue_calls); db_next(rows);) {
        overdue += db_int(rows, "count");
        if (!providers_find(db_text(rows, "provider")))
            LIST_ADD(batch->arena, exceptions,
                     PB_NEW(batch->arena, Exception, .kind = "provider_missing", .provider = db_text(rows, "provider"),
                            .detail = "Attempts or refunds wait for a provider that is not configured."));
    }
    if (!db_has_failed(batch->db))
        metric_set(&overdue_calls, 0, overdue);
    exceptions_raise(batch, exceptions);
}

void housekeeping_run(struct batch *batch) {
    struct db_rows *pruned = db_query(batch->db, &sql_prune_callbacks, DB_INT(MAX_ROWS_PRUNED));
    struct db_rows *open = db_query(batch->db, &sql_count_open_exceptions);
    struct db_rows *last_run = db_query(batch->db, &sql_read_last_reconciliation);
    look_for_overdue_calls(batch);
    while (db_next(open))
        metric_set(&open_exceptions, metric_series(&open_exceptions, db_text(open, "source")), db_int(open, "count"));
    if (db_next(last_run)) {
        metric_set(&reconciled_at, 0, db_time(last_run, "finished_at"));
        metric_set(&was_complete, 0, db_bool(last_run, "was_complete"));
    }
    batch->more_waiting = db_next(pruned) && db_int(pruned, "count") == MAX_ROWS_PRUNED;
}
