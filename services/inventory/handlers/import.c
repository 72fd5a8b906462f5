#include "services/inventory/importing.h"

#include "services/inventory/import_rules.h"
#include "services/inventory/rules.h"
#include "services/inventory/store.h"

void import_name_skus(struct db *db, struct db_columns *names, const ImportSkus *request) {
    EACH_IN (wanted, request, skus)
        if (wanted->terms)
            db_add_row(db, names, DB_TEXT(wanted->terms->sku));
}

static void apply(struct db *db, struct shelf *shelf, const ImportedSku *plan, const char *actor) {
    struct stock *stock = store_put_sku(db, shelf, plan->after);
    const int64_t delta = stock_total(plan->after) - stock_total(stock->sku);
    if (delta == 0)
        return;
    const Problem *problem = stock_adjust(shelf->arena, stock, delta);
    if (problem)
        db_fail(db, ERROR_POISON, "could not import: %s", problem->detail);
    store_add_to_ledger(db, stock->sku, delta, "Import", actor, (bytes){0});
}

void import_handle(struct batch *batch, struct shelf *shelf, const struct work *work) {
    const ImportSkus *request = work->item->import_skus;
    ImportReport *report = PB_NEW(batch->arena, ImportReport, .dry_run = request->dry_run);
    EACH_IN (wanted, request, skus) {
        if (!wanted->terms) {
            batch_set_aside(batch, work, "a SKU to import has no terms");
            return;
        }
        const struct stock *stock = shelf_stock(shelf, wanted->terms->sku);
        ImportedSku *plan = import_plan(batch->arena, stock ? stock->sku : NULL, wanted);
        if (plan->outcome == IMPORTED_SKU__OUTCOME__REFUSED && !request->dry_run) {
            batch_answer(batch, work, import_refusal(batch->arena, plan));
            return;
        }
        PB_ADD(batch->arena, report, data, plan);
    }
    EACH_IN (plan, report, data)
        if (!request->dry_run && plan->outcome != IMPORTED_SKU__OUTCOME__UNCHANGED)
            apply(batch->db, shelf, plan, work->item->actor);
    batch_answer(batch, work, report);
}
