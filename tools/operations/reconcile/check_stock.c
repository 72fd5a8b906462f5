#include "tools/operations/reconcile/reconciliation.h"

/* Each page reads all holds, so it is large. */
enum { UNEVEN_SKUS_AT_ONCE = 20000 };

bool check_stock(struct reconciliation *run, struct error *err) {
    const struct connection *inventory = run->connections.inventory;
    g_autoptr(GString) after = g_string_new("");
    for (size_t count = UNEVEN_SKUS_AT_ONCE; count == UNEVEN_SKUS_AT_ONCE;) {
        const stock_sums_list uneven =
            inventory_find_uneven(inventory->db, after->str, UNEVEN_SKUS_AT_ONCE, &run->report.skus);
        if (!connection_commit(inventory, err))
            return false;
        SCOPED(findings) findings = {0};
        EACH (stock, uneven) {
            g_string_assign(after, stock->sku);
            compare_stock(stock, &findings);
        }
        count = uneven.count;
        if (!reconciliation_conclude(run, &findings, NULL, err))
            return false;
    }
    return true;
}
