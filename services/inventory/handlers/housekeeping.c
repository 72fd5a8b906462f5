#include "services/inventory/handlers/handlers.h"
#include "services/inventory/store/sql.h"
#include "services/inventory/store/stock.h"

/* A little at a time, so that the SKU's buyers get its lock in between. */
void count_earlier_holds(struct batch *batch) {
    struct db_rows *row = db_query(batch->db, &sql_lock_counting_sku);
    if (!db_next(row))
        return;
    batch->more_waiting = true;
    if (!store_count_earlier_holds(batch->db, db_text(row, "sku"), db_int(row, "uncounted_below")))
        batch_log(batch, "counted earlier orders", LOG_TEXT("sku", db_text(row, "sku")));
}
