#include "tools/operations/reconcile/audit.h"
#include "tools/operations/sql/reconcile/inventory.h"

/* Each page reads all holds, so it is large. */
enum { UNEVEN_SKUS_AT_ONCE = 20000 };

bool check_stock(struct audit *audit, struct error *err) {
    const struct book *book = &audit->books.all[INVENTORY_BOOK];
    g_autoptr(GString) after = g_string_new("");
    for (int count = UNEVEN_SKUS_AT_ONCE; count == UNEVEN_SKUS_AT_ONCE;) {
        db_query(book->db, &sql_allow_one_scan);
        struct db_rows *rows = db_query(book->db, &sql_find_uneven_stock, DB_TEXT(after->str), DB_INT(count));
        if (!book_commit(book, err))
            return false;
        SCOPED(findings) findings = {0};
        for (count = 0; db_next(rows); count++) {
            audit->report.skus = MAX(audit->report.skus, db_int(rows, "skus"));
            g_string_assign(after, db_text(rows, "sku"));
            compare_stock(&(struct stock_sums){after->str, db_int(rows, "available"), db_int(rows, "reserved"),
                                               db_int(rows, "sold"), db_int(rows, "stocked"), db_int(rows, "held"),
                                               db_int(rows, "kept")},
                          &findings);
        }
        if (!audit_conclude(audit, &findings, NULL, err))
            return false;
    }
    return true;
}
