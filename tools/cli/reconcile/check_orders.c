/* Walks all books by order id, a page at a time, with no snapshot that could hold up a sale.
 *
 * What a page shows is only a suspicion: the books are read at different moments, and messages are on their way. So
 * the check waits until all that had been sent has arrived, reads those orders again, and keeps what is unchanged. */
#include "reconcile_inventory_statements.h"
#include "reconcile_orders_statements.h"
#include "reconcile_payment_statements.h"
#include "tools/cli/reconcile/audit.h"

/* An order has at most 384 KiB, which bounds the second look. */
enum { PAGE_ROWS = 2000, PAGE_BYTES = 4 << 20, ORDERS_PER_SECOND_LOOK = 64 };

struct page {
    struct arena *arena;
    GHashTable *by_id;
    LIST(struct dossier *) dossiers;
    int64_t orders;
};

static struct dossier *dossier_of(struct page *page, uint64_t order_id) {
    struct dossier *dossier = g_hash_table_lookup(page->by_id, ID_KEY(order_id));
    if (!dossier) {
        dossier = ARENA_NEW(page->arena, struct dossier, order_id);
        g_hash_table_insert(page->by_id, ID_KEY(order_id), dossier);
        LIST_ADD(page->arena, page->dossiers, dossier);
    }
    return dossier;
}

static void read_order(struct page *page, const struct db_rows *row) {
    struct dossier *dossier = dossier_of(page, (uint64_t)db_int(row, "id"));
    Order *order = PB_UNPACK(page->arena, Order, db_bytes(row, "document"));
    page->orders++;
    dossier->is_damaged = !order || order->id != dossier->order_id || !order->n_lines;
    if (dossier->is_damaged)
        return;
    /* Where they differ from the document, the columns are right. */
    order->status = pb_enum_value(&order__status__descriptor, db_text(row, "status"));
    order->total = db_int(row, "total");
    order->refunded_total = db_int(row, "refunded_total");
    order->currency = db_text(row, "currency");
    dossier->order = order;
}

static void read_hold(struct page *page, const struct db_rows *row) {
    struct dossier *dossier = dossier_of(page, (uint64_t)db_int(row, "order_id"));
    LIST_ADD(page->arena, dossier->holds,
             (struct held_line){db_text(row, "sku"), db_text(row, "buyer"), db_text(row, "state"),
                                db_int(row, "quantity"), db_int(row, "restocked")});
}

static void read_money(struct page *page, const struct db_rows *row) {
    struct money money = money_from_row(row);
    money.is_queued = db_bool(row, "is_queued");
    struct dossier *dossier = dossier_of(page, money.about.order_id);
    money_list *list = *money.about.refund_id ? &dossier->refunds : &dossier->charges;
    LIST_ADD(page->arena, *list, money);
}

static const struct reader {
    const struct sql *find_end, *read_ranges;
    void (*read_row)(struct page *page, const struct db_rows *row);
} readers[] = {
    [INVENTORY_BOOK] = {&sql_find_end_of_holds, &sql_read_hold_ranges, read_hold},
    [PAYMENT_BOOK] = {&sql_find_end_of_money, &sql_read_money_ranges, read_money},
    [FIRST_ORDER_BOOK] = {&sql_find_end_of_orders, &sql_read_order_ranges, read_order},
};

static const struct reader *reader_of(size_t book) {
    return &readers[MIN(book, FIRST_ORDER_BOOK)];
}

static void add_range(struct books *books, struct db_columns *ranges, uint64_t first, uint64_t last) {
    db_add_row(books->all[0].db, ranges, DB_INT(first), DB_INT(last));
}

/* Compares all that the books have in those ranges of ids, and adds to `*orders` how many orders that was. */
static bool compare_ranges(struct books *books, const struct db_columns *ranges, struct findings *findings,
                           int64_t *orders, struct error *err) {
    struct page page = {&books->page, arena_table_by_id(&books->page)};
    int64_t now = INT64_MAX;
    for (size_t i = books->count; i-- > 0;) {
        struct db *db = books->all[i].db;
        struct db_rows *rows = db_query_columns(db, reader_of(i)->read_ranges, ranges);
        const int64_t clock = i >= FIRST_ORDER_BOOK ? db_now(db) : now;
        now = MIN(now, clock);
        if (!book_commit(&books->all[i], err))
            return false;
        while (db_next(rows))
            reader_of(i)->read_row(&page, rows);
    }
    EACH (dossier, page.dossiers)
        compare_order(&books->page, *dossier, now, findings);
    *orders += page.orders;
    arena_drop(&books->page);
    return true;
}

/* The findings of one order must be neighbours. Gives what is wrong with those orders now. */
static bool look_again(struct books *books, struct finding *const *earlier, size_t count, struct findings *findings,
                       struct error *err) {
    for (size_t i = 0; i < count;) {
        struct db_columns ranges = {0};
        for (; i < count && ranges.rows < ORDERS_PER_SECOND_LOOK; i++)
            if (i == 0 || earlier[i]->about.order_id != earlier[i - 1]->about.order_id)
                add_range(books, &ranges, earlier[i]->about.order_id, earlier[i]->about.order_id);
        if (!compare_ranges(books, &ranges, findings, &(int64_t){0}, err))
            return false;
    }
    return books_hold_every_order(books, err);
}

static GHashTable *identities_of(struct findings *findings) {
    GHashTable *identities = arena_table_by_text(&findings->arena);
    EACH (finding, findings->list)
        g_hash_table_add(identities, finding_identity(&findings->arena, finding));
    return identities;
}

static bool verify_repairs(struct audit *audit, struct finding *const *repaired, size_t count, struct error *err) {
    SCOPED(findings) left = {0};
    if (!look_again(&audit->books, repaired, count, &left, err))
        return false;
    GHashTable *identities = identities_of(&left);
    for (size_t i = 0; i < count; i++)
        repaired[i]->is_repaired = !g_hash_table_contains(identities, finding_identity(&left.arena, repaired[i]));
    return true;
}

static bool conclude(struct audit *audit, struct findings *suspicions, struct error *err) {
    LIST(struct finding *) each = {0};
    EACH (suspicion, suspicions->list)
        LIST_ADD(&suspicions->arena, each, suspicion);
    if (each.count == 0)
        return true;
    SCOPED(findings) findings = {0};
    if (!books_await_messages(&audit->books, err) || !look_again(&audit->books, each.at, each.count, &findings, err))
        return false;
    GHashTable *suspected = identities_of(suspicions);
    size_t kept = 0;
    EACH (finding, findings.list)
        if (g_hash_table_contains(suspected, finding_identity(&suspicions->arena, finding)))
            findings.list.at[kept++] = *finding;
    findings.list.count = kept;
    findings_drop(suspicions);
    return audit_conclude(audit, &findings, verify_repairs, err);
}

struct extent {
    int64_t page_end, newest; /* 0 if nothing follows */
};

/* The page ends where the first book has given its fill. */
static bool measure_page(const struct books *books, int64_t after, struct extent *extent, struct error *err) {
    *extent = (struct extent){0};
    for (size_t i = 0; i < books->count; i++) {
        struct db *db = books->all[i].db;
        struct db_rows *row =
            i >= FIRST_ORDER_BOOK
                ? db_query(db, reader_of(i)->find_end, DB_INT(after), DB_INT(PAGE_ROWS), DB_INT(PAGE_BYTES))
                : db_query(db, reader_of(i)->find_end, DB_INT(after), DB_INT(PAGE_ROWS));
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

bool check_orders(struct audit *audit, struct error *err) {
    struct books *books = &audit->books;
    SCOPED(findings) suspicions = {0};
    struct extent extent;
    if (!books_hold_every_order(books, err) || !measure_page(books, 0, &extent, err))
        return false;
    const int64_t last = extent.newest; /* later orders are left to the next run, or a sale could outrun this one */
    for (int64_t after = 0; after < last && extent.page_end;) {
        struct db_columns range = {0};
        add_range(books, &range, after + 1, MIN(extent.page_end, last));
        after = extent.page_end;
        if (!compare_ranges(books, &range, &suspicions, &audit->report.orders, err) ||
            (suspicions.list.count >= FINDINGS_AT_ONCE && !conclude(audit, &suspicions, err)) ||
            !measure_page(books, after, &extent, err))
            return false;
    }
    return conclude(audit, &suspicions, err);
}
