/* What a reconciliation leaves for the operators. */
#include "services/payment-callback/admin/admin.h"
#include "services/payment-callback/admin/sql.h"
#include "services/payment-callback/store/sql.h"

#define KEY_OF(entry)                                                                                                  \
    DB_TEXT((entry)->kind), DB_TEXT((entry)->about.payment_id), DB_TEXT((entry)->about.refund_id),                     \
        DB_TEXT((entry)->about.provider), DB_TEXT((entry)->about.reference)

void payment_find_entries(struct db *db, queue_entry_list entries) {
    struct db_columns keys = {0};
    EACH (entry, entries)
        db_add_row(db, &keys, KEY_OF(entry));
    for (struct db_rows *rows = db_query_columns(db, &sql_find_entries, &keys); db_next(rows);) {
        struct queue_entry *entry = &entries.at[db_int(rows, "position") - 1];
        entry->id = db_int(rows, "id");
        entry->resolved_by = db_is_null(rows, "resolved_by") ? NULL : db_text(rows, "resolved_by");
    }
}

GHashTable *payment_add_entries(struct db *db, queue_entry_list entries) {
    struct db_columns columns = {0};
    EACH (entry, entries)
        db_add_row(db, &columns, KEY_OF(entry), DB_TEXT(entry->detail), DB_INT(entry->about.order_id),
                   DB_INT(entry->about.amount), DB_TEXT(entry->about.currency));
    struct db_rows *added = db_query_columns(db, &sql_add_exceptions, &columns, DB_TEXT("reconciliation"));
    return db_collect_ids(arena_table_by_id(db_arena(db)), added, "id");
}

void payment_resolve_repaired(struct db *db, id_list entries, const char *actor) {
    db_query_columns(db, &sql_resolve_repaired, db_id_column(db, entries), DB_TEXT(actor));
}

void payment_record_reconciliation(struct db *db, const char *outcome, int64_t findings) {
    db_query(db, &sql_record_run, DB_TEXT(outcome), DB_INT(findings));
}
