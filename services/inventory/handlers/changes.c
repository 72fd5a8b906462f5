/* Staff's changes. They take the same row locks as holds do, so a new rule applies from one order to the next. */
#include "common/domain/handlers/dead_letters.h"
#include "common/domain/problem.h"
#include "common/domain/sku_terms.h"
#include "services/inventory/handlers/handlers.h"
#include "services/inventory/rules/stock.h"
#include "services/inventory/store/sql.h"
#include "services/inventory/store/stock.h"

#include <string.h>

static const char *validate_put(const Item *item) {
    return item->put_sku->sku ? NULL : "the SKU has no terms";
}

static void lock_for_put(struct batch *batch, struct work *work) {
    store_want_sku(batch, work->item->put_sku->sku->sku);
}

static bool is_named(const PutSku *request, const struct sku_term *term) {
    EACH_IN (name, request, named)
        if (strcmp(name, term->name) == 0)
            return true;
    return false;
}

static void put_sku(struct batch *batch, const struct work *work) {
    Sku *terms = work->item->put_sku->sku;
    const struct stock *stored = stock_of_sku(store_stock(batch), terms->sku);
    EACH_TERM (term) /* named, rather than left out, since a gateway of 1.0.0 knows of none */
        if (stored && term->stays_if_absent && !is_named(work->item->put_sku, term))
            sku_term_set(terms, term->name, sku_term_get(stored->sku, term->name));
    const Problem *problem = stored ? NULL : sku_check_new_name(batch->arena, terms->sku);
    const Problem *changed = precondition_check(batch->arena, work->item->put_sku->precondition,
                                                stored ? sku_fingerprint(batch->arena, stored->sku) : 0);
    if (changed || problem)
        batch_answer(batch, work, changed ? changed : problem);
    else
        batch_answer(batch, work, store_put_sku(batch->db, store_stock(batch), terms)->sku, .created = !stored);
}

static void lock_for_adjustment(struct batch *batch, struct work *work) {
    store_want_sku(batch, work->item->adjust_stock->sku);
}

static bool is_same_adjustment(const struct db_rows *earlier, const AdjustStock *request) {
    return db_is_null(earlier, "request") && strcmp(db_text(earlier, "sku"), request->sku) == 0 &&
           db_int(earlier, "delta") == request->delta && strcmp(db_text(earlier, "reason"), request->reason) == 0;
}

static void adjust_stock(struct batch *batch, const struct work *work) {
    const AdjustStock *request = work->item->adjust_stock;
    struct stock *stock = stock_of_sku(store_stock(batch), request->sku);
    struct db_rows *earlier = db_query(batch->db, &sql_find_adjustment, DB_BYTES(request->key_digest));
    const bool is_repeat = db_next(earlier);
    const Problem *problem = NULL;
    if (!stock) {
        batch_answer(batch, work, no_such_sku(batch->arena, request->sku));
        return;
    }
    if (!is_repeat)
        problem = stock_adjust(batch->arena, stock, request->delta);
    else if (!is_same_adjustment(earlier, request))
        problem = problem_key_reused(batch->arena);
    if (problem) {
        batch_answer(batch, work, problem);
        return;
    }
    if (!is_repeat)
        store_add_to_ledger(batch->db, stock->sku, request->delta, request->reason, work->item->actor,
                            request->key_digest);
    batch_answer(batch, work, stock->sku, .replayed = is_repeat);
}

static void lock_for_count(struct batch *batch, struct work *work) {
    store_want_sku(batch, work->item->count_stock->sku);
}

static void count_stock(struct batch *batch, const struct work *work) {
    const CountStock *request = work->item->count_stock;
    struct stock *stock = stock_of_sku(store_stock(batch), request->sku);
    struct db_rows *earlier = db_query(batch->db, &sql_find_adjustment, DB_BYTES(request->key_digest));
    const bool is_repeat = db_next(earlier);
    const Problem *problem = NULL;
    if (!stock) {
        batch_answer(batch, work, no_such_sku(batch->arena, request->sku));
        return;
    }
    if (!is_repeat)
        problem = store_count(batch, stock, request, work->item->actor);
    else if (!bytes_equal(db_bytes(earlier, "request"), pb_pack(batch->arena, request)))
        problem = problem_key_reused(batch->arena);
    if (problem)
        batch_answer(batch, work, problem);
    else
        batch_answer(batch, work, stock->sku, .replayed = is_repeat);
}

static const struct handler handlers[] = {
    {ITEM__KIND_PUT_SKU, .validate = validate_put, .lock = lock_for_put, .apply = put_sku},
    {ITEM__KIND_ADJUST_STOCK, .lock = lock_for_adjustment, .apply = adjust_stock},
    {ITEM__KIND_COUNT_STOCK, .lock = lock_for_count, .apply = count_stock},
    {ITEM__KIND_IMPORT_SKUS, .validate = validate_import, .lock = lock_for_import, .apply = apply_import},
    {ITEM__KIND_PUT_SALE, .validate = validate_sale, .lock = lock_for_sale, .apply = apply_sale},
    {ITEM__KIND_DELETE_SALE, .lock = lock_for_deletion, .apply = apply_deletion},
    {ITEM__KIND_ERASE_ENTRIES, .lock = lock_for_entry_erasure, .apply = erase_entries},
    {ITEM__KIND_DEAD_LETTER_CALL, .apply = answer_dead_letter_call},
    {0},
};
const struct handler_table inventory_change_handlers = {handlers, .begin = store_begin, .load = store_lock,
                                                        .save = store_save};
