#include "tools/cli/reconcile/books.h"

#include "common/domain/addresses.h"
#include "messaging_statements.h"
#include "payment_statements.h"
#include "reconcile_inventory_statements.h"
#include "reconcile_orders_statements.h"
#include "reconcile_outbox_statements.h"
#include "reconcile_payment_statements.h"
#include "tools/cli/schemas.h"

/* A hold that comes late is reported to the order service, which only then releases it. */
enum { LONGEST_CHAIN_OF_MESSAGES = 2, PAUSE_MS = 20 };

static void add_statements(struct arena *arena, struct db_schema *schema, const struct sql *const *own,
                           const struct sql *borrowed) {
    LIST(const struct sql *) shared = {0};
    for (const struct sql *const *statement = reconcile_outbox_statements; *statement; statement++)
        LIST_ADD(arena, shared, *statement);
    LIST_ADD(arena, shared, &sql_add_to_outbox);
    LIST_ADD(arena, shared, borrowed);
    LIST_ADD(arena, shared, NULL);
    schema->statements[0] = own;
    schema->statements[1] = shared.at;
}

static bool add_book(struct books *books, enum service_id service, const char *sender, const struct sql *const *own,
                     struct error *err) {
    const struct schema *schema = &schemas[service];
    if (!*schema_urls[service])
        return error_set(err, "%s is not set. Set it, or give --dir", schema->url_setting);
    struct book *book = &books->all[books->count++];
    *book = (struct book){{schema->name, schema_urls[service], {schema->migrations[0], schema->migrations[1]}}, sender};
    add_statements(&books->lasting, &book->schema, own, service == PAYMENT ? &sql_add_exceptions : NULL);
    book->db = db_new(&book->schema, &books->page);
    return true;
}

bool books_open(struct books *books, struct error *err) {
    return add_book(books, INVENTORY, INVENTORY_SENDER, reconcile_inventory_statements, err) &&
           add_book(books, PAYMENT, PAYMENT_SENDER, reconcile_payment_statements, err) &&
           add_book(books, ORDER, order_database_of_shard(0)->sender, reconcile_orders_statements, err);
}

void books_drop(struct books *books) {
    arena_drop(&books->page);
    for (size_t i = 0; i < books->count; i++)
        db_free(books->all[i].db);
    arena_drop(&books->lasting);
}

struct book *books_of_order(struct books *books, uint64_t order_id) {
    const size_t position = FIRST_ORDER_BOOK + order_database_of_order(order_id)->number;
    g_assert(position < books->count);
    return &books->all[position];
}

bool book_commit(const struct book *book, struct error *err) {
    return db_commit(book->db, err) || error_wrap(err, "the %s database failed", book->schema.name);
}

bool books_commit(const struct books *books, struct error *err) {
    bool are_all_sound = true;
    for (size_t i = 0; i < books->count; i++)
        are_all_sound &= book_commit(&books->all[i], err);
    return are_all_sound;
}

bool books_hold_every_order(const struct books *books, struct error *err) {
    uint64_t owned = 0, owned_twice = 0;
    for (size_t i = FIRST_ORDER_BOOK; i < books->count; i++) {
        struct db_rows *row = db_query(books->all[i].db, &sql_read_owned_shards);
        const uint64_t shards = db_next(row) ? (uint64_t)db_int(row, "shards") : 0;
        owned_twice |= owned & shards;
        owned |= shards;
    }
    const int settled = __builtin_popcountll(owned & ~owned_twice);
    return books_commit(books, err) &&
           (settled == SHARD_COUNT ||
            error_set(err, "only %d of the %d shards have one order database that owns them", settled, SHARD_COUNT));
}

bool books_pause(const struct books *books, int64_t since) {
    g_usleep(PAUSE_MS * G_TIME_SPAN_MILLISECOND);
    return clock_monotonic() - since < books->patience;
}

/* An envelope leaves its outbox only once its consumer has committed it. Ids rise, so later ones hold nobody up. */
static bool await_outbox(struct books *books, const struct book *book, struct error *err) {
    struct db_rows *newest = db_query(book->db, &sql_find_newest_envelope);
    if (!book_commit(book, err))
        return false;
    if (!db_next(newest))
        return true;
    for (const int64_t since = clock_monotonic();;) {
        struct db_rows *left = db_query(book->db, &sql_find_envelope_up_to, DB_BYTES(db_bytes(newest, "envelope_id")));
        if (!book_commit(book, err))
            return false;
        if (!db_next(left))
            return true;
        if (!books_pause(books, since))
            return error_set(err,
                             "messages from %s to %s are still on their way after %s. See that both services and "
                             "NATS are running, or give a longer --wait",
                             book->sender, db_text(left, "queue"), duration_format(books->patience).text);
    }
}

bool books_await_messages(struct books *books, struct error *err) {
    for (int step = 0; step < LONGEST_CHAIN_OF_MESSAGES; step++)
        for (size_t i = 0; i < books->count; i++)
            if (!await_outbox(books, &books->all[i], err))
                return false;
    return true;
}

struct money money_from_row(const struct db_rows *row) {
    return (struct money){{(uint64_t)db_int(row, "order_id"), db_text(row, "provider"), db_text(row, "payment_id"),
                           db_text(row, "refund_id"), db_text(row, "reference"), db_int(row, "amount"),
                           db_text(row, "currency")},
                          pb_enum_value(&refund__status__descriptor, db_text(row, "status")),
                          db_bool(row, "is_automatic")};
}
