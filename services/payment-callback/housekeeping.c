#include "payment_statements.h"
#include "services/payment-callback/exceptions.h"
#include "services/payment-callback/lanes.h"
#include "services/payment-callback/providers.h"

enum { MAX_ROWS_PRUNED = 2000 };

METRIC(overdue_calls, "orderly_provider_calls_overdue", "Provider calls not begun a minute after they fell due.");
METRIC(open_exceptions, "orderly_exceptions_open", "Unresolved entries in the operators' queue.");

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
    if (db_is_sound(batch->db))
        metric_set(&overdue_calls, overdue);
    exceptions_raise(batch, exceptions);
}

void housekeeping_run(struct batch *batch) {
    struct db_rows *pruned = db_query(batch->db, &sql_prune_callbacks, DB_INT(MAX_ROWS_PRUNED));
    struct db_rows *open = db_query(batch->db, &sql_count_open_exceptions);
    look_for_overdue_calls(batch);
    if (db_next(open))
        metric_set(&open_exceptions, db_int(open, "count"));
    batch->more_waiting = db_next(pruned) && db_int(pruned, "count") == MAX_ROWS_PRUNED;
}
