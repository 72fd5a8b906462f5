#include "tools/operations/reconcile/dossiers.h"

#include "tools/operations/sql/reconcile/inventory.h"
#include "tools/operations/sql/reconcile/orders.h"
#include "tools/operations/sql/reconcile/payment.h"

enum { PAGE_ROWS = 2000, PAGE_BYTES = 4 << 20 };

static struct dossier *dossier_of(struct dossiers *page, uint64_t order_id) {
    struct dossier *dossier = g_hash_table_lookup(page->by_id, ID_KEY(order_id));
    if (!dossier) {
        dossier = ARENA_NEW(page->arena, struct dossier, order_id);
        g_hash_table_insert(page->by_id, ID_KEY(order_id), dossier);
        LIST_ADD(page->arena, page->all, dossier);
    }
    return dossier;
}

static void read_order(struct dossiers *page, const struct db_rows *row) {
    struct dossier *dossier = dossier_of(page, (uint64_t)db_int(row, "id"));
    Order *order = PB_UNPACK(page->arena, Order, db_bytes(row, "document"));
    page->orders++;
    dossier->is_damaged = !order || order->id != dossier->order_id || !order->n_lines;
    if (dossier->is_damaged)
        return;
    /* Where they differ from the document, the columns are right. */
    order->status = pb_enum_value(&order__status__descriptor, db_text(row, "status"));
    order->version = db_int(row, "version");
    order->total = db_int(row, "total");
    order->refunded_total = db_int(row, "refunded_total");
    order->currency = db_text(row, "currency");
    dossier->order = order;
    dossier->changed_at = db_time(row, "changed_at");
}

static void read_hold(struct dossiers *page, const struct db_rows *row) {
    struct dossier *dossier = dossier_of(page, (uint64_t)db_int(row, "order_id"));
    LIST_ADD(page->arena, dossier->holds,
             (struct held_line){db_text(row, "sku"), db_text(row, "buyer"), db_text(row, "state"),
                                db_int(row, "quantity"), db_int(row, "restocked"), db_bool(row, "uses_allowance")});
}

static void read_money(struct dossiers *page, const struct db_rows *row) {
    struct money money = money_from_row(row);
    money.is_queued = db_bool(row, "is_queued");
    struct dossier *dossier = dossier_of(page, money.about.order_id);
    money_list *list = *money.about.refund_id ? &dossier->refunds : &dossier->charges;
    LIST_ADD(page->arena, *list, money);
}

void dossiers_add_range(struct books *books, struct db_columns *ranges, uint64_t first, uint64_t last) {
    db_add_row(books->all[0].db, ranges, DB_INT(first), DB_INT(last));
}

bool dossiers_read(struct books *books, const struct db_columns *ranges, struct dossiers *page, struct error *err) {
    *page = (struct dossiers){&books->page, arena_table_by_id(&books->page)};
    struct order_rows orders;
    if (!books_query_orders(books, &sql_read_order_ranges, ranges, &orders, err))
        return false;
    struct db_rows *money = db_query_columns(books->all[PAYMENT_BOOK].db, &sql_read_money_ranges, ranges);
    const int64_t horizon = books_archived_before(books); /* after the orders: it rises before any of them goes */
    struct db_rows *holds = db_query_columns(books->all[INVENTORY_BOOK].db, &sql_read_hold_ranges, ranges);
    if (!books_commit(books, err))
        return false;
    page->now = orders.now;
    EACH (rows, orders.of_each)
        while (db_next(*rows))
            read_order(page, *rows);
    while (db_next(money))
        read_money(page, money);
    while (db_next(holds))
        read_hold(page, holds);
    EACH (dossier, page->all)
        (*dossier)->archived_before = (*dossier)->order_id < order_id_make(horizon, 0, 0) ? horizon : 0;
    return true;
}

/* The page ends where the first book has given its fill. */
bool dossiers_measure(const struct books *books, int64_t after, struct extent *extent, struct error *err) {
    *extent = (struct extent){0};
    for (size_t i = 0; i < books->count; i++) {
        struct db *db = books->all[i].db;
        struct db_rows *row =
            i >= FIRST_ORDER_BOOK
                ? db_query(db, &sql_find_end_of_orders, DB_INT(after), DB_INT(PAGE_ROWS), DB_INT(PAGE_BYTES))
                : db_query(db, i == PAYMENT_BOOK ? &sql_find_end_of_money : &sql_find_end_of_holds, DB_INT(after),
                           DB_INT(PAGE_ROWS));
        if (!book_commit(&books->all[i], err))
            return false;
        const int64_t end = db_next(row) ? db_int(row, "page_end") : 0;
        if (!end)
            continue;
        extent->page_end = extent->page_end ? MIN(extent->page_end, end) : end;
        extent->newest = MAX(extent->newest, db_int(row, "newest"));
    }
    return true;
}
