#include "services/inventory/admin/admin.h"

#include "common/messaging/migrations.h"
#include "common/messaging/sql.h"
#include "common/messaging/timeline/migrations.h"
#include "common/messaging/timeline/sql.h"
#include "services/inventory/admin/sql.h"
#include "services/inventory/store/migrations.h"

const struct db_schema inventory_schema = {
    .name = "inventory",
    .migrations = {timeline_migrations, messaging_migrations, inventory_migrations},
    .statements = {timeline_statements, inventory_admin_statements, messaging_statements},
};

stock_sums_list inventory_find_uneven(struct db *db, const char *after, int64_t limit, int64_t *skus) {
    stock_sums_list uneven = {0};
    db_query(db, &sql_allow_one_scan);
    for (struct db_rows *rows = db_query(db, &sql_find_uneven_stock, DB_TEXT(after), DB_INT(limit)); db_next(rows);) {
        *skus = MAX(*skus, db_int(rows, "skus"));
        if (!db_is_null(rows, "sku"))
            LIST_ADD(db_arena(db), uneven,
                     (struct stock_sums){.sku = db_text(rows, "sku"),
                                         .available = db_int(rows, "available"),
                                         .reserved = db_int(rows, "reserved"),
                                         .sold = db_int(rows, "sold"),
                                         .stocked = db_int(rows, "stocked"),
                                         .held = db_int(rows, "held"),
                                         .kept = db_int(rows, "kept"),
                                         .overdue = db_int(rows, "overdue")});
    }
    return uneven;
}

struct extent inventory_measure(struct db *db, int64_t after_order, int64_t rows) {
    return db_extent(db_query(db, &sql_find_end_of_holds, DB_INT(after_order), DB_INT(rows)));
}

hold_list inventory_export(struct db *db, range_list orders) {
    hold_list holds = {0};
    for (struct db_rows *rows = db_query_columns(db, &sql_read_hold_ranges, db_range_columns(db, orders));
         db_next(rows);)
        LIST_ADD(db_arena(db), holds,
                 (struct held_line){.sku = db_text(rows, "sku"),
                                    .buyer = db_text(rows, "buyer"),
                                    .state = db_text(rows, "state"),
                                    .quantity = db_int(rows, "quantity"),
                                    .restocked = db_int(rows, "restocked"),
                                    .uses_allowance = db_bool(rows, "uses_allowance"),
                                    .order_id = (uint64_t)db_int(rows, "order_id")});
    return holds;
}

void inventory_purge(struct db *db, purged_order_list orders) {
    struct db_columns wanted = {0};
    EACH (order, orders) {
        db_add_row(db, &wanted, DB_INT(order->order_id), DB_TEXT(""));
        EACH (seller, order->sellers)
            db_add_row(db, &wanted, DB_INT(order->order_id), DB_TEXT(*seller));
    }
    db_query_columns(db, &sql_remove_holds, &wanted);
}
