#include "tools/operations/archive/archive.h"

#include "tools/operations/archive/line.h"
#include "tools/operations/reconcile/dossiers.h"
#include "tools/operations/sql/archive/inventory.h"
#include "tools/operations/sql/archive/orders.h"
#include "tools/operations/sql/archive/payment.h"

#include <inttypes.h>

enum { ORDERS_PER_FILE = 50000 };

typedef LIST(const struct dossier *) dossier_list;

static bool choose(struct archive *archive, const struct dossiers *page, dossier_list *chosen, struct error *err) {
    struct books *books = &archive->books;
    struct db_columns ids = {0};
    EACH (dossier, page->all)
        db_add_row(books->all[0].db, &ids, DB_INT((*dossier)->order_id));
    GHashTable *busy = find_busy_orders(books, &ids, archive->cutoff);
    if (!book_commit(&books->all[PAYMENT_BOOK], err))
        return false;
    EACH (dossier, page->all) {
        const bool is_busy = g_hash_table_contains(busy, ID_KEY((*dossier)->order_id));
        const enum archive_verdict verdict = archive_judge(&books->page, *dossier, is_busy, archive->cutoff);
        archive->verdicts[verdict]++;
        if (verdict == ARCHIVE_ORDER || verdict == ARCHIVE_LEFTOVERS)
            LIST_ADD(&books->page, *chosen, *dossier);
    }
    return true;
}

static void add_entry(struct arena *arena, GHashTable *histories, const struct db_rows *row) {
    void *key = ID_KEY(db_int(row, "order_id"));
    History *history = g_hash_table_lookup(histories, key);
    if (!history) {
        history = PB_NEW(arena, History);
        g_hash_table_insert(histories, key, history);
    }
    PB_ADD(arena, history, data,
           PB_NEW(arena, HistoryEntry, .from = db_text(row, "from_status"), .to = db_text(row, "to_status"),
                  .source = db_text(row, "source"), .reason = db_text(row, "reason"), .at = db_time(row, "at"),
                  .actor = db_text(row, "actor")));
}

static bool read_histories(struct books *books, dossier_list chosen, GHashTable *histories, struct error *err) {
    struct db_columns wanted = {0};
    EACH (dossier, chosen)
        if ((*dossier)->order)
            db_add_row(books->all[0].db, &wanted, DB_INT((*dossier)->order_id), DB_INT((*dossier)->order->version));
    struct order_rows result;
    if (!books_query_orders(books, &sql_read_histories, &wanted, &result, err))
        return false;
    EACH (rows, result.of_each)
        while (db_next(*rows))
            add_entry(&books->page, histories, *rows);
    return true;
}

static bool write_lines(struct archive *archive, dossier_list chosen, struct error *err) {
    GHashTable *histories = arena_table_by_id(&archive->books.page);
    if (!read_histories(&archive->books, chosen, histories, err))
        return false;
    GString *line = arena_string(&archive->books.page);
    EACH (dossier, chosen) {
        archive_write_line(line, *dossier, g_hash_table_lookup(histories, ID_KEY((*dossier)->order_id)));
        if (!archive_folder_write(&archive->folder, line, err))
            return false;
        LIST_ADD(&archive->arena, archive->removals, removal_of(&archive->arena, *dossier));
    }
    return true;
}

static bool take_page(struct archive *archive, int64_t first, int64_t last, struct error *err) {
    struct db_columns range = {0};
    dossiers_add_range(&archive->books, &range, first, last);
    struct dossiers page;
    dossier_list chosen = {0};
    const bool is_taken = dossiers_read(&archive->books, &range, &page, err) && choose(archive, &page, &chosen, err) &&
                          (!archive->folder.path || write_lines(archive, chosen, err));
    arena_drop(&archive->books.page);
    return is_taken;
}

static bool finish_file(struct archive *archive, struct error *err) {
    if (archive->removals.count == 0)
        return true;
    char *began = arena_text(&archive->arena, time_format(archive->began_at).text);
    const char *name = arena_printf(&archive->arena, "orders-%s-%05" PRId64 ".jsonl.gz", g_strdelimit(began, ":", '-'),
                                    archive->files + 1);
    if (!archive_folder_seal(&archive->folder, name, err))
        return false;
    archive->files++;
    if (!removals_apply(&archive->books, archive->removals, archive->cutoff, &archive->removed, err))
        return false;
    archive->removals = (removal_list){0};
    arena_drop(&archive->arena);
    return true;
}

static bool open_books(struct archive *archive, int64_t age, struct error *err) {
    struct books *books = &archive->books;
    books->patience = USUAL_PATIENCE;
    books->further[INVENTORY_BOOK] = archive_inventory_statements;
    books->further[PAYMENT_BOOK] = archive_payment_statements;
    books->further[FIRST_ORDER_BOOK] = archive_orders_statements;
    struct order_rows clocks;
    if (!books_open(books, err) || !books_query_orders(books, NULL, NULL, &clocks, err))
        return false;
    archive->began_at = clocks.now;
    archive->cutoff = MAX(clocks.now - age, 1);
    return true;
}

bool archive_run(struct archive *archive, int64_t age, const char *folder, struct error *err) {
    if ((folder && !archive_folder_open(&archive->folder, folder, err)) || !open_books(archive, age, err))
        return false;
    const int64_t last = (int64_t)order_id_make(archive->cutoff, 0, 0) - 1;
    struct extent extent;
    for (int64_t after = 0; after < last; after = extent.page_end) {
        if (!dossiers_measure(&archive->books, after, &extent, err))
            return false;
        if (!extent.page_end)
            break;
        if (!take_page(archive, after + 1, MIN(extent.page_end, last), err) ||
            (archive->removals.count >= ORDERS_PER_FILE && !finish_file(archive, err)))
            return false;
    }
    return finish_file(archive, err);
}

void archive_drop(struct archive *archive) {
    archive_folder_drop(&archive->folder);
    books_drop(&archive->books);
    arena_drop(&archive->arena);
}
