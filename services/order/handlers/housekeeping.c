#include "common/domain/ids.h"
#include "common/domain/routing.h"
#include "services/order/handlers/handlers.h"
#include "services/order/store/event_writer.h"
#include "services/order/store/progress.h"
#include "services/order/store/sql.h"

#define SETTLEMENT_RETENTION MINUTES(10)

enum { MAX_SWEPT = 2000, MAX_PRUNED = 2000 };

METRIC(frozen_shards, INFRASTRUCTURE, "orderly_frozen_shards",
       "Shards that a move has frozen in the order database. Their buyers get 503 meanwhile.", "database");
METRIC(moves, INFRASTRUCTURE, "orderly_unfinished_moves",
       "1 while the order database takes part in a move of shards, whether or not a mover is at work.", "database");

static void measure_move(struct batch *batch) {
    const char *database = order_database_of_sender(batch->sender)->name;
    struct db_rows *row = db_query(batch->db, &sql_measure_move);
    if (!db_next(row))
        return;
    metric_set(&frozen_shards, metric_series(&frozen_shards, database), db_int(row, "frozen_shards"));
    metric_set(&moves, metric_series(&moves, database), db_int(row, "moves"));
}

/* Ids rise with time, so one pass over the primary key meets every order after its deadline. One that this misses, by
 * committing very late, is rejected when inventory answers. Each gets a message, so that no order can stop the sweep.
 */
static void sweep_overdue(struct batch *batch, const struct fence *fence, int64_t now) {
    const struct policy *policy = batch->context;
    const int64_t start = job_progress(batch->db, JOB_SWEEPING);
    const uint64_t end = order_id_make(now - policy->place_deadline - SECONDS(1), 0, 0);

    int64_t reached = start;
    for (struct db_rows *rows = db_query(batch->db, &sql_find_overdue, DB_INT(start), DB_INT(end), DB_INT(MAX_SWEPT));
         db_next(rows);) {
        reached = db_int(rows, "id");
        batch->more_waiting = db_int(rows, "seen") == MAX_SWEPT;
        const OrderOverdue *overdue = PB_NEW(batch->arena, OrderOverdue, .order_id = (uint64_t)reached);
        if (db_bool(rows, "is_reserving"))
            batch_send(batch, address_of(overdue, fence->database), (bytes){0}, overdue);
    }
    if (reached > start)
        job_save_progress(batch->db, JOB_SWEEPING, reached);
}

static void prune_rejected(struct batch *batch, int64_t now) {
    const struct policy *policy = batch->context;
    struct db_rows *row = db_query(batch->db, &sql_prune_rejected, DB_TEXT(JOB_PRUNING),
                                   DB_INT(order_id_make(now - policy->keep_rejected, 0, 0)), DB_INT(MAX_PRUNED));
    batch->more_waiting |= db_next(row) && db_int(row, "seen") == MAX_PRUNED;
}

void order_housekeeping(struct batch *batch) {
    struct db *db = batch->db;
    measure_move(batch);
    const int64_t now = db_now(db);
    if (!job_take(db, JOB_SWEEPING))
        return;
    /* The fence comes first, since a shard that arrives sets the progress back. */
    sweep_overdue(batch, fence_raise(batch), now);
    prune_rejected(batch, now);
    const struct envelope_id oldest_request = envelope_id_floor(now - INBOX_RETENTION);
    db_query(db, &sql_prune_requests, DB_BYTES(ENVELOPE_ID(oldest_request)), DB_INT(MAX_PRUNED));
    db_query(db, &sql_prune_recent_settlements, DB_TIME(now - SETTLEMENT_RETENTION), DB_INT(MAX_PRUNED));
    db_query(db, &sql_prune_stock_events, DB_TIME(now - EVENT_RETENTION - HOURS(1)), DB_INT(MAX_PRUNED));
    db_query(db, &sql_prune_events, DB_TIME(now - EVENT_RETENTION), DB_INT(MAX_PRUNED));
}
