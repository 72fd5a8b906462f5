#include "services/inventory/handlers/handlers.h"
#include "services/inventory/rules/stock.h"
#include "services/inventory/store/stock.h"

const char *validate_import(const Item *item) {
    EACH_IN (wanted, item->import_skus, skus)
        if (!wanted->terms)
            return "a SKU to import has no terms";
    return NULL;
}

void lock_for_import(struct batch *batch, struct work *work) {
    EACH_IN (wanted, work->item->import_skus, skus)
        store_want_sku(batch, wanted->terms->sku);
}

static void apply(struct db *db, struct locked_stock *locked, const ImportedSku *plan, const char *actor) {
    struct stock *stock = store_put_sku(db, locked, plan->after);
    const int64_t delta = stock_total(plan->after) - stock_total(stock->sku);
    if (delta == 0)
        return;
    const Problem *problem = stock_adjust(locked->arena, stock, delta);
    if (problem)
        db_fail(db, ERROR_POISON, "could not import: %s", problem->detail);
    store_add_to_ledger(db, stock->sku, delta, "Import", actor, (bytes){0});
}

void apply_import(struct batch *batch, const struct work *work) {
    struct locked_stock *locked = store_stock(batch);
    const ImportSkus *request = work->item->import_skus;
    ImportReport *report = PB_NEW(batch->arena, ImportReport, .dry_run = request->dry_run);
    EACH_IN (wanted, request, skus) {
        const struct stock *stock = stock_of_sku(locked, wanted->terms->sku);
        ImportedSku *plan = import_plan(batch->arena, stock ? stock->sku : NULL, wanted);
        if (plan->outcome == IMPORTED_SKU__OUTCOME__REFUSED && !request->dry_run) {
            batch_answer(batch, work, import_refusal(batch->arena, plan));
            return;
        }
        PB_ADD(batch->arena, report, data, plan);
    }
    EACH_IN (plan, report, data)
        if (!request->dry_run && plan->outcome != IMPORTED_SKU__OUTCOME__UNCHANGED)
            apply(batch->db, locked, plan, work->item->actor);
    batch_answer(batch, work, report);
}
