#include "common/domain/ids.h"
#include "services/order/handlers/handlers.h"
#include "services/order/store/progress.h"
#include "services/order/store/sql.h"

#define EVENT_RETENTION DAYS(7)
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
 * committing very late, is rejected when inventory answers. */
static void sweep_overdue(struct batch *batch, int64_t now) {
    const struct policy *policy = batch->context;
    struct locked_orders *orders = orders_begin(batch); /* first, since a shard that arrives sets the progress back */
    const int64_t start = job_progress(batch->db, JOB_SWEEPING);
    const uint64_t end = order_id_make(now - policy->place_deadline - SECONDS(1), 0, 0);
    int64_t reached = start;
    for (struct db_rows *rows = db_query(batch->db, &sql_find_overdue, DB_INT(start), DB_INT(end), DB_INT(MAX_SWEPT));
         db_next(rows);) {
        if (db_bool(rows, "is_reserving") &&
            fence_has_frozen(orders->fence, order_id_shard((uint64_t)db_int(rows, "id")))) {
            batch->more_waiting = false;
            break; /* the shard may thaw here, so the order must not be passed */
        }
        reached = db_int(rows, "id");
        batch->more_waiting = db_int(rows, "seen") == MAX_SWEPT;
        if (db_bool(rows, "is_reserving"))
            orders_want(orders, (uint64_t)reached);
    }
    if (reached == start)
        return;
    orders_lock(orders);
    EACH (locked, orders->all)
        reject_if_overdue(orders, *locked);
    orders_save(orders);
    job_save_progress(batch->db, JOB_SWEEPING, reached);
}

void order_housekeeping(struct batch *batch) {
    struct db *db = batch->db;
    measure_move(batch);
    const int64_t now = db_now(db);
    if (!job_take(db, JOB_SWEEPING))
        return;
    sweep_overdue(batch, now);
    const struct envelope_id oldest_request = envelope_id_floor(now - INBOX_RETENTION);
    db_query(db, &sql_prune_requests, DB_BYTES(ENVELOPE_ID(oldest_request)), DB_INT(MAX_PRUNED));
    db_query(db, &sql_prune_recent_settlements, DB_TIME(now - SETTLEMENT_RETENTION), DB_INT(MAX_PRUNED));
    db_query(db, &sql_prune_events, DB_TIME(now - EVENT_RETENTION), DB_INT(MAX_PRUNED));
}
