/* A bill's rows in a temporary file, to be read back sorted by key once the whole bill has proved valid.
 * The first failure sticks, and spool_check reports it. */
#include "tools/operations/reconcile/check_bill.h"

#include "tools/operations/reconcile/sql.h"

#include <sqlite3.h>

enum { KEY, NUMBER, MOVEMENT, AMOUNT, AT, PAYMENT_ID, REFUND_ID, REFERENCE, SOURCE, CURRENCY };

struct spool {
    sqlite3 *database;
    sqlite3_stmt *add, *read;
    bool has_row, is_at_end;
    int failure;
};

static bool note(struct spool *spool, int status) {
    if (!spool->failure && status != SQLITE_ROW && status != SQLITE_DONE)
        spool->failure = status;
    return !spool->failure;
}

struct spool *spool_new(void) {
    struct spool *spool = g_new0(struct spool, 1);
    if (note(spool, sqlite3_open_v2("", &spool->database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL)) &&
        note(spool, sqlite3_exec(spool->database, sql_create_spool.text, NULL, NULL, NULL)) &&
        note(spool, sqlite3_prepare_v2(spool->database, sql_add_to_spool.text, -1, &spool->add, NULL)))
        note(spool, sqlite3_prepare_v2(spool->database, sql_read_spool.text, -1, &spool->read, NULL));
    return spool;
}

void spool_free(struct spool *spool) {
    sqlite3_finalize(spool->add);
    sqlite3_finalize(spool->read);
    sqlite3_close(spool->database);
    g_free(spool);
}

void spool_add(struct spool *spool, const char *key, const struct bill_row *row) {
    if (spool->failure)
        return;
    static const struct bill_row none;
    row = row ? row : &none;
    const int64_t numbers[] = {[NUMBER] = (int64_t)row->number, row->movement, row->amount, row->at};
    const char *const texts[] = {
        [KEY] = key, [PAYMENT_ID] = row->payment_id, row->refund_id, row->reference, row->source, row->currency};
    for (int column = KEY; column <= CURRENCY; column++)
        note(spool, column >= NUMBER && column <= AT
                        ? sqlite3_bind_int64(spool->add, column + 1, numbers[column])
                        : sqlite3_bind_text(spool->add, column + 1, texts[column], -1, SQLITE_STATIC));
    note(spool, sqlite3_step(spool->add));
    sqlite3_reset(spool->add);
}

static const char *text_in(const struct spool *spool, int column) {
    const char *text = (const char *)sqlite3_column_text(spool->read, column);
    return text ? text : "";
}

const char *spool_peek(struct spool *spool) {
    if (!spool->has_row && !spool->is_at_end && !spool->failure) {
        const int status = sqlite3_step(spool->read);
        spool->has_row = note(spool, status) && status == SQLITE_ROW;
        spool->is_at_end = !spool->has_row;
    }
    return spool->has_row ? text_in(spool, KEY) : NULL;
}

struct bill_row spool_take(struct spool *spool, struct arena *arena) {
    spool->has_row = false;
    return (struct bill_row){.number = (size_t)sqlite3_column_int64(spool->read, NUMBER),
                             .movement = (enum movement)sqlite3_column_int(spool->read, MOVEMENT),
                             .payment_id = arena_text(arena, text_in(spool, PAYMENT_ID)),
                             .refund_id = arena_text(arena, text_in(spool, REFUND_ID)),
                             .reference = arena_text(arena, text_in(spool, REFERENCE)),
                             .source = arena_text(arena, text_in(spool, SOURCE)),
                             .amount = sqlite3_column_int64(spool->read, AMOUNT),
                             .currency = arena_text(arena, text_in(spool, CURRENCY)),
                             .at = sqlite3_column_int64(spool->read, AT)};
}

bool spool_check(const struct spool *spool, struct error *err) {
    return !spool->failure ||
           error_set(err, "could not sort it in a temporary file: %s. TMPDIR names the folder for that",
                     sqlite3_errstr(spool->failure));
}
