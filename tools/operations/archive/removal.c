#include "tools/operations/archive/removal.h"

#include "tools/operations/sql/archive/inventory.h"
#include "tools/operations/sql/archive/orders.h"
#include "tools/operations/sql/archive/payment.h"

enum { ORDERS_PER_BATCH = 500 };

struct removal removal_of(struct arena *arena, const struct dossier *dossier) {
    const Order *order = dossier->order;
    struct removal removal = {dossier->order_id, order ? order->version : 0};
    LIST_ADD(arena, removal.references, "");
    LIST_ADD(arena, removal.sellers, "");
    if (!order)
        return removal;
    EACH_IN (payment, order, payments)
        if (*payment->reference)
            LIST_ADD(arena, removal.references, arena_text(arena, payment->reference));
    EACH_IN (line, order, lines)
        if (*line->seller)
            LIST_ADD(arena, removal.sellers, arena_text(arena, line->seller));
    return removal;
}

GHashTable *find_busy_orders(struct books *books, const struct db_columns *ids, int64_t cutoff) {
    GHashTable *busy = arena_table_by_id(&books->page);
    struct db_rows *rows = db_query_columns(books->all[PAYMENT_BOOK].db, &sql_find_busy_orders, ids, DB_TIME(cutoff));
    while (db_next(rows))
        g_hash_table_add(busy, ID_KEY(db_int(rows, "order_id")));
    return busy;
}

static removal_list without(struct books *books, removal_list batch, GHashTable *ids) {
    removal_list rest = {0};
    EACH (removal, batch)
        if (!g_hash_table_contains(ids, ID_KEY(removal->order_id)))
            LIST_ADD(&books->page, rest, *removal);
    return rest;
}

static struct db_columns ids_of(struct db *db, removal_list batch) {
    struct db_columns ids = {0};
    EACH (removal, batch)
        db_add_row(db, &ids, DB_INT(removal->order_id));
    return ids;
}

/* This step and the next take out of the batch what must stay. */
static bool remove_orders(struct books *books, removal_list *batch, int64_t *removed, struct error *err) {
    struct db_columns wanted = {0};
    EACH (removal, *batch)
        EACH (reference, removal->references)
            db_add_row(books->all[0].db, &wanted, DB_INT(removal->order_id), DB_INT(removal->version),
                       DB_TEXT(*reference));
    struct order_rows result;
    if (!books_query_orders(books, &sql_remove_orders, &wanted, &result, err))
        return false;
    GHashTable *staying = arena_table_by_id(&books->page);
    EACH (rows, result.of_each)
        while (db_next(*rows))
            g_hash_table_add(staying, ID_KEY(db_int(*rows, "id")));
    *batch = without(books, *batch, staying);
    EACH (removal, *batch)
        *removed += removal->version > 0;
    return true;
}

/* Money that has come since the page was read is in no file, so it stays, for `orderly reconcile` to report. */
static bool remove_money(struct books *books, removal_list *batch, int64_t cutoff, struct error *err) {
    const struct book *book = &books->all[PAYMENT_BOOK];
    struct db_columns ids = ids_of(book->db, *batch);
    db_query_columns(book->db, &sql_lock_attempts_of_orders, &ids);
    db_query_columns(book->db, &sql_lock_refunds_of_orders, &ids);
    *batch = without(books, *batch, find_busy_orders(books, &ids, cutoff));
    ids = ids_of(book->db, *batch);
    db_query_columns(book->db, &sql_remove_money, &ids);
    return book_commit(book, err);
}

static bool remove_holds(struct books *books, removal_list batch, struct error *err) {
    const struct book *book = &books->all[INVENTORY_BOOK];
    struct db_columns wanted = {0};
    EACH (removal, batch)
        EACH (seller, removal->sellers)
            db_add_row(book->db, &wanted, DB_INT(removal->order_id), DB_TEXT(*seller));
    db_query_columns(book->db, &sql_remove_holds, &wanted);
    return book_commit(book, err);
}

bool removals_apply(struct books *books, removal_list removals, int64_t cutoff, int64_t *removed, struct error *err) {
    db_query(books->all[PAYMENT_BOOK].db, &sql_raise_archive_horizon, DB_TIME(cutoff));
    if (!book_commit(&books->all[PAYMENT_BOOK], err))
        return false;
    for (size_t first = 0; first < removals.count; first += ORDERS_PER_BATCH) {
        const int64_t began = clock_monotonic();
        removal_list batch = {removals.at + first, MIN(ORDERS_PER_BATCH, removals.count - first)};
        if (!remove_orders(books, &batch, removed, err) || !remove_money(books, &batch, cutoff, err) ||
            !remove_holds(books, batch, err))
            return false;
        arena_drop(&books->page);
        g_usleep((clock_monotonic() - began) * G_TIME_SPAN_MILLISECOND); /* leaves half the time to the shop */
    }
    return true;
}
