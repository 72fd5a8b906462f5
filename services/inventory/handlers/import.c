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

static void apply(struct batch *batch, const SkuToImport *wanted, const ImportedSku *plan, const char *actor) {
    struct stock *stock = store_put_sku(batch->db, store_stock(batch), plan->after);
    const int64_t delta = stock_total(plan->after) - stock_total(stock->sku);
    if (delta == 0)
        return;
    const bool is_count = wanted->meaning == SKU_TO_IMPORT__MEANING__ON_HAND;
    const Problem *problem =
        is_count ? store_count(batch, stock,
                               PB_NEW(batch->arena, CountStock, .on_hand = wanted->stock, .reason = "Import"), actor)
                 : stock_adjust(batch->arena, stock, delta);
    if (problem)
        db_fail(batch->db, ERROR_POISON, "could not import: %s", problem->detail);
    if (!is_count)
        store_add_to_ledger(batch->db, stock->sku, delta, "Import", actor, (bytes){0});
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
    for (size_t i = 0; i < report->n_data; i++)
        if (!request->dry_run && report->data[i]->outcome != IMPORTED_SKU__OUTCOME__UNCHANGED)
            apply(batch, request->skus[i], report->data[i], work->item->actor);
    batch_answer(batch, work, report);
}
