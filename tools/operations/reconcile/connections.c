#include "tools/operations/reconcile/books.h"

#include "common/messaging/sql.h"
#include "services/payment-callback/store/sql.h"
#include "tools/operations/schemas.h"
#include "tools/operations/sql/reconcile/inventory.h"
#include "tools/operations/sql/reconcile/orders.h"
#include "tools/operations/sql/reconcile/outbox.h"
#include "tools/operations/sql/reconcile/payment.h"

/* A hold that comes late is reported to the order service, which only then releases it. */
enum { LONGEST_CHAIN_OF_MESSAGES = 2, PAUSE_MS = 20 };

static void add_statements(struct books *books, struct db_schema *schema, size_t kind) {
    static const struct sql *const *const own[] = {[INVENTORY_BOOK] = reconcile_inventory_statements,
                                                   [PAYMENT_BOOK] = reconcile_payment_statements,
                                                   [FIRST_ORDER_BOOK] = reconcile_orders_statements};
    LIST(const struct sql *) more = {0};
    for (const struct sql *const *statement = reconcile_outbox_statements; *statement; statement++)
        LIST_ADD(&books->lasting, more, *statement);
    for (const struct sql *const *statement = books->further[kind]; statement && *statement; statement++)
        LIST_ADD(&books->lasting, more, *statement);
    LIST_ADD(&books->lasting, more, &sql_add_to_outbox);
    if (kind == PAYMENT_BOOK)
        LIST_ADD(&books->lasting, more, &sql_add_exceptions);
    LIST_ADD(&books->lasting, more, NULL);
    schema->statements[0] = own[kind];
    schema->statements[1] = more.at;
}

static void add_book(struct books *books, enum service_id service, const char *url, struct book named) {
    const struct schema *schema = &schemas[service];
    struct book *book = &books->all[books->count];
    *book = named;
    book->schema = (struct db_schema){schema->db->name, url, {schema->db->migrations[0], schema->db->migrations[1]}};
    add_statements(books, &book->schema, MIN(books->count, FIRST_ORDER_BOOK));
    book->db = db_new(&book->schema, &books->page);
    books->count++;
}

bool books_open(struct books *books, struct error *err) {
    for (enum service_id service = ORDER; service <= PAYMENT; service++)
        if (!*schema_urls[service])
            return error_set(err, "%s is not set. Set it, or give --dir", schemas[service].url_setting);
    add_book(books, INVENTORY, schema_urls[INVENTORY], (struct book){.sender = INVENTORY_SENDER});
    add_book(books, PAYMENT, schema_urls[PAYMENT], (struct book){.sender = PAYMENT_SENDER});
    for (const struct order_database *it = order_databases; it < order_databases + MAX_ORDER_DATABASES; it++)
        if (*order_urls[it->number])
            add_book(books, ORDER, order_urls[it->number], (struct book){.sender = it->sender, .orders = it});
    return true;
}

void books_drop(struct books *books) {
    arena_drop(&books->page);
    for (size_t i = 0; i < books->count; i++)
        db_free(books->all[i].db);
    arena_drop(&books->lasting);
}

struct book *books_of_order(struct books *books, uint64_t order_id) {
    size_t i = books->count - 1;
    while (i > FIRST_ORDER_BOOK && !(books->all[i].shards >> order_id_shard(order_id) & 1))
        i--;
    return &books->all[i];
}

bool book_commit(const struct book *book, struct error *err) {
    return db_commit(book->db, err) ||
           error_wrap(err, "the %s database failed", book->orders ? book->orders->name : book->schema.name);
}

bool books_commit(const struct books *books, struct error *err) {
    bool are_all_sound = true;
    for (size_t i = 0; i < books->count; i++)
        are_all_sound &= book_commit(&books->all[i], err);
    return are_all_sound;
}

static bool query_order_book(struct books *books, struct book *book, const struct sql *sql,
                             const struct db_columns *columns, struct order_rows *result, struct error *err) {
    struct db_rows *ownership = db_query(book->db, &sql_read_owned_shards);
    if (sql)
        LIST_ADD(&books->page, result->of_each, db_query_columns(book->db, sql, columns));
    const int64_t now = db_now(book->db);
    result->now = MIN(result->now, now);
    book->shards = 0;
    if (db_next(ownership)) {
        book->shards = (uint64_t)db_int(ownership, "shards");
        result->versions += db_int(ownership, "version");
        if (db_int(ownership, "number") != book->orders->number)
            db_fail(book->db, ERROR_FATAL, "%s leads to another order database", book->orders->url_setting);
    }
    return book_commit(book, err);
}

static int count_settled_shards(const struct books *books) {
    uint64_t served = 0, served_twice = 0;
    for (size_t i = FIRST_ORDER_BOOK; i < books->count; i++) {
        served_twice |= served & books->all[i].shards;
        served |= books->all[i].shards;
    }
    return __builtin_popcountll(served & ~served_twice);
}

static bool try_order_books(struct books *books, const struct sql *sql, const struct db_columns *columns,
                            struct order_rows *result, struct error *err) {
    *result = (struct order_rows){.now = INT64_MAX};
    for (size_t i = FIRST_ORDER_BOOK; i < books->count; i++)
        if (!query_order_book(books, &books->all[i], sql, columns, result, err))
            return false;
    return true;
}

bool books_query_orders(struct books *books, const struct sql *sql, const struct db_columns *columns,
                        struct order_rows *result, struct error *err) {
    const struct sql *next = sql; /* NULL while it only waits, which reads no page again and again */
    for (const int64_t since = clock_monotonic(); try_order_books(books, next, columns, result, err);) {
        const int settled = count_settled_shards(books);
        if (settled == SHARD_COUNT && next == sql)
            return true;
        if (settled < SHARD_COUNT && !books_pause(books, since))
            return error_set(err,
                             "only %d of the %d shards have one order database that serves them. Set the URL of every "
                             "order database, and resume or abort a move that has stopped",
                             settled, SHARD_COUNT);
        next = settled == SHARD_COUNT ? sql : NULL;
    }
    return false;
}

int64_t books_archived_before(const struct books *books) {
    struct db_rows *row = db_query(books->all[PAYMENT_BOOK].db, &sql_read_archive_horizon);
    return db_next(row) ? db_time(row, "archived_before") : 0;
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

static bool await_chains(struct books *books, struct error *err) {
    const size_t most_forwards = books->count - FIRST_ORDER_BOOK - 1;
    for (size_t step = 0; step < LONGEST_CHAIN_OF_MESSAGES + most_forwards; step++)
        for (size_t i = 0; i < books->count; i++)
            if (!await_outbox(books, &books->all[i], err))
                return false;
    return true;
}

/* While a shard is frozen its messages go round in a circle, so only a wait during which none was frozen counts. */
bool books_await_messages(struct books *books, struct error *err) {
    struct order_rows before, after;
    const int64_t since = clock_monotonic();
    do {
        if (!books_query_orders(books, NULL, NULL, &before, err) || !await_chains(books, err) ||
            !books_query_orders(books, NULL, NULL, &after, err))
            return false;
        if (after.versions == before.versions)
            return true;
    } while (books_pause(books, since));
    return error_set(err, "shards have kept moving for %s. Give a longer --wait",
                     duration_format(books->patience).text);
}

struct money money_from_row(const struct db_rows *row) {
    return (struct money){{(uint64_t)db_int(row, "order_id"), db_text(row, "provider"), db_text(row, "payment_id"),
                           db_text(row, "refund_id"), db_text(row, "reference"), db_int(row, "amount"),
                           db_text(row, "currency")},
                          pb_enum_value(&refund__status__descriptor, db_text(row, "status")),
                          db_bool(row, "is_automatic"),
                          .booked_at = db_time(row, "booked_at")};
}
