#include "services/inventory/handlers/handlers.h"
#include "services/inventory/rules/sales.h"
#include "services/inventory/rules/stock.h"
#include "services/inventory/store/sql.h"
#include "services/inventory/store/stock.h"

enum { MAX_PRUNED = 5000 };
/* After a longer silence, orders that were queued in time get this long to take their offers. */
#define LONGEST_GAP SECONDS(1)
#define CATCHING_UP SECONDS(2)

METRIC(overdue, BUSINESS, "orderly_waitlist_overdue_seconds",
       "How long the waitlist that has waited longest is past due for a draw, an offer or a lapse.");

static int64_t keep_entries;
const struct setting housekeeping_settings[] = {
    {"ORDERLY_KEEP_ENTRIES", SETTING_DURATION, &keep_entries, "30d", SECONDS(1), DAYS(3650),
     .help = "How long after a sale's end its waitlist entries are kept. They are then deleted, and not archived."},
    {0},
};

static void serve_due_sale(struct batch *batch, struct housekeeping *state) {
    struct db_rows *due = db_query(batch->db, &sql_find_due_sale, DB_INT(state->last_sale_id));
    const bool is_due = db_next(due);
    if (db_has_failed(batch->db))
        return;
    if (clock_monotonic() - state->ran_at > LONGEST_GAP)
        state->lapses_wait_until = clock_monotonic() + CATCHING_UP;
    state->ran_at = clock_monotonic();
    metric_set(&overdue, 0, is_due ? db_time(due, "now") - db_time(due, "longest_due_at") : 0);
    if (!is_due)
        return;

    state->last_sale_id = db_int(due, "id");
    store_begin(batch);
    store_want_sale_by_id(batch, state->last_sale_id);
    store_lock(batch);
    struct sale *sale = sale_with_id(store_stock(batch), state->last_sale_id);
    if (!sale)
        return;
    const int64_t version = sale->sale->version;
    if (sale->sale->next_lapse_at && clock_monotonic() >= state->lapses_wait_until)
        store_lapse_offers(batch, sale);
    sale->was_served = true;
    store_save(batch);
    batch->more_waiting = sale->sale->version > version;
}

/* A little at a time, so that the SKU's buyers get its lock in between. */
static bool count_earlier_holds(struct batch *batch) {
    struct db_rows *row = db_query(batch->db, &sql_lock_counting_sku);
    if (!db_next(row))
        return false;
    if (!store_count_earlier_holds(batch->db, db_text(row, "sku"), db_int(row, "uncounted_below")))
        batch_log(batch, "counted earlier orders", LOG_TEXT("sku", db_text(row, "sku")));
    return true;
}

void inventory_housekeeping(struct batch *batch) {
    struct housekeeping *state = batch->context;
    const bool is_tidying_due = clock_monotonic() - state->tidied_at >= SECONDS(1);
    /* The two take turns, since they must not hold each other's locks. */
    state->is_tidying = is_tidying_due && !state->is_tidying;
    if (!state->is_tidying) {
        serve_due_sale(batch, state);
        batch->more_waiting |= is_tidying_due;
        return;
    }
    db_query(batch->db, &sql_prune_movements, DB_TIME(clock_now() - MAX_AGE_OF_A_COUNT - DAYS(1)), DB_INT(MAX_PRUNED));
    if (!count_earlier_holds(batch) &&
        !db_next(
            db_query(batch->db, &sql_prune_entries, DB_TIME(db_now(batch->db) - keep_entries), DB_INT(MAX_PRUNED))))
        state->tidied_at = clock_monotonic();
    batch->more_waiting = true;
}
