#include "common/messaging/admin.h"

#include "common/messaging/migrations.h"
#include "common/messaging/sql.h"

const struct db_schema messaging_schema = {.migrations = {messaging_migrations}, .statements = {messaging_statements}};

bytes outbox_newest(struct db *db, const char *ignored_queue) {
    struct db_rows *row = db_query(db, &sql_find_newest_envelope, DB_TEXT(ignored_queue));
    return db_next(row) ? db_bytes(row, "envelope_id") : BYTES(NULL, 0);
}

const char *outbox_find_waiting(struct db *db, const char *ignored_queue, bytes newest) {
    struct db_rows *row = db_query(db, &sql_find_envelope_up_to, DB_TEXT(ignored_queue), DB_BYTES(newest));
    return db_next(row) ? db_text(row, "queue") : NULL;
}
