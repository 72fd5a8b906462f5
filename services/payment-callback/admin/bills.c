/* What a provider's bill is compared with, and what is remembered of it. */
#include "services/payment-callback/admin/admin.h"
#include "services/payment-callback/admin/sql.h"

booking_list payment_list_bookings(struct db *db, struct booking after, int64_t until, int64_t limit) {
    booking_list found = {0};
    struct db_rows *rows = db_query(db, &sql_list_booked_money, DB_INT(after.microseconds), DB_TEXT(after.payment_id),
                                    DB_TIME(until), DB_INT(limit));
    while (db_next(rows))
        LIST_ADD(db_arena(db), found,
                 (struct booking){db_int(rows, "microseconds"), db_text(rows, "payment_id"), db_text(rows, "provider"),
                                  db_text(rows, "reference")});
    return found;
}

bool payment_has_booked_since(struct db *db, const char *provider, int64_t time) {
    return db_next(db_query(db, &sql_find_money_since, DB_TEXT(provider), DB_TIME(time)));
}

text_list payment_list_paid_providers(struct db *db, int64_t from, int64_t until) {
    text_list providers = {0};
    for (struct db_rows *rows = db_query(db, &sql_list_paid_providers, DB_TIME(from), DB_TIME(until)); db_next(rows);)
        LIST_ADD(db_arena(db), providers, db_text(rows, "provider"));
    return providers;
}

GHashTable *payment_read_attempts(struct db *db, const char *provider, text_list payment_ids) {
    GHashTable *by_id = arena_table_by_text(db_arena(db));
    struct db_rows *rows =
        db_query_columns(db, &sql_read_attempt_states, db_text_column(db, payment_ids), DB_TEXT(provider));
    while (db_next(rows))
        g_hash_table_insert(by_id, (char *)db_text(rows, "id"),
                            ARENA_NEW(db_arena(db), struct attempt_state, (uint64_t)db_int(rows, "order_id"),
                                      db_bool(rows, "is_live"), db_bool(rows, "is_being_asked")));
    return by_id;
}

void payment_add_bill_matches(struct db *db, const char *provider, topic_list matches) {
    struct db_columns columns = {0};
    EACH (match, matches)
        db_add_row(db, &columns, DB_TEXT(match->reference), DB_TEXT(match->refund_id), DB_TEXT(match->payment_id));
    db_query_columns(db, &sql_add_bill_matches, &columns, DB_TEXT(provider));
}

int64_t payment_compared_since(struct db *db, const char *provider, int64_t day) {
    struct db_rows *days = db_query(db, &sql_list_compared_days, DB_TEXT(provider), DB_TIME(day));
    while (db_next(days) && db_time(days, "began_at") == day - DAYS(1))
        day -= DAYS(1);
    return day;
}

void payment_add_compared_day(struct db *db, const char *provider, int64_t day) {
    db_query(db, &sql_add_compared_day, DB_TEXT(provider), DB_TIME(day));
}
