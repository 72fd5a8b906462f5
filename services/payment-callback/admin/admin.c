#include "services/payment-callback/admin/admin.h"

#include "common/messaging/migrations.h"
#include "common/messaging/sql.h"
#include "common/messaging/timeline/migrations.h"
#include "common/messaging/timeline/sql.h"
#include "services/payment-callback/admin/sql.h"
#include "services/payment-callback/store/migrations.h"
#include "services/payment-callback/store/sql.h"

static const struct sql *const shared_statements[] = {&sql_add_exceptions, NULL};

const struct db_schema payment_schema = {
    .name = "payment",
    .migrations = {timeline_migrations, messaging_migrations, payment_migrations},
    .statements = {timeline_statements, payment_admin_statements, messaging_statements, shared_statements},
};

/* The columns that every statement on reconcile_money has. */
static struct money money_from_row(const struct db_rows *row) {
    const struct topic about = {.order_id = (uint64_t)db_int(row, "order_id"),
                                .provider = db_text(row, "provider"),
                                .payment_id = db_text(row, "payment_id"),
                                .refund_id = db_text(row, "refund_id"),
                                .reference = db_text(row, "reference"),
                                .amount = db_int(row, "amount"),
                                .currency = db_text(row, "currency")};
    return (struct money){.about = about,
                          .status = pb_enum_value(&refund__status__descriptor, db_text(row, "status")),
                          .is_automatic = db_bool(row, "is_automatic"),
                          .is_outside = db_bool(row, "is_outside"),
                          .is_overruled = db_bool(row, "is_overruled"),
                          .dispute_reports = db_int(row, "dispute_reports"),
                          .booked_at = db_time(row, "booked_at")};
}

struct extent payment_measure(struct db *db, int64_t after_order, int64_t rows) {
    return db_extent(db_query(db, &sql_find_end_of_money, DB_INT(after_order), DB_INT(rows)));
}

money_list payment_export(struct db *db, range_list orders) {
    money_list found = {0};
    for (struct db_rows *rows = db_query_columns(db, &sql_read_money_ranges, db_range_columns(db, orders));
         db_next(rows);) {
        struct money money = money_from_row(rows);
        money.is_queued = db_bool(rows, "is_queued");
        LIST_ADD(db_arena(db), found, money);
    }
    return found;
}

money_list payment_read_money(struct db *db, const char *provider, text_list keys, bool are_references) {
    money_list found = {0};
    struct db_rows *rows = db_query_columns(db, &sql_read_money_of_keys, db_text_column(db, keys), DB_TEXT(provider),
                                            DB_BOOL(are_references));
    while (db_next(rows)) {
        struct money money = money_from_row(rows);
        money.begun_at = db_time(rows, "begun_at");
        money.was_matched = db_bool(rows, "was_matched");
        LIST_ADD(db_arena(db), found, money);
    }
    return found;
}

int64_t payment_archive_horizon(struct db *db) {
    struct db_rows *row = db_query(db, &sql_read_archive_horizon);
    return db_next(row) ? db_time(row, "archived_before") : 0;
}

void payment_raise_archive_horizon(struct db *db, int64_t time) {
    db_query(db, &sql_raise_archive_horizon, DB_TIME(time));
}

GHashTable *payment_find_busy(struct db *db, id_list orders, int64_t cutoff) {
    struct db_rows *rows = db_query_columns(db, &sql_find_busy_orders, db_id_column(db, orders), DB_TIME(cutoff));
    return db_collect_ids(arena_table_by_id(db_arena(db)), rows, "order_id");
}

GHashTable *payment_purge(struct db *db, id_list orders, int64_t cutoff) {
    db_query_columns(db, &sql_lock_attempts_of_orders, db_id_column(db, orders));
    db_query_columns(db, &sql_lock_refunds_of_orders, db_id_column(db, orders));
    GHashTable *busy = payment_find_busy(db, orders, cutoff);
    struct db_columns idle = {0};
    EACH (id, orders)
        if (!g_hash_table_contains(busy, ID_KEY(*id)))
            db_add_row(db, &idle, DB_INT(*id));
    db_query_columns(db, &sql_remove_money, &idle);
    return busy;
}
