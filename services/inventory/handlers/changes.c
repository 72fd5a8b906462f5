/* Staff's changes. They take the same row locks as holds do, so a new rule applies from one order to the next. */
#include "common/domain/letter_calls.h"
#include "common/domain/problem.h"
#include "inventory_statements.h"
#include "services/inventory/handlers.h"
#include "services/inventory/importing.h"
#include "services/inventory/rules.h"
#include "services/inventory/store.h"

#include <string.h>

static void put_sku(struct batch *batch, struct shelf *shelf, const struct work *work) {
    const Sku *terms = work->item->put_sku->sku;
    Answer *answer = PB_NEW(batch->arena, Answer, .call_id = work->item->call_id);
    answer->created = !shelf_stock(shelf, terms->sku);
    batch_answer_to(batch, work->envelope->sender, pb_choose(answer, store_put_sku(batch->db, shelf, terms)->sku));
}

static Problem *adjust_once(struct batch *batch, struct stock *stock, const Item *item, Answer *answer) {
    const AdjustStock *request = item->adjust_stock;
    struct db_rows *earlier = db_query(batch->db, &sql_find_adjustment, DB_BYTES(request->key_digest));
    if (db_next(earlier)) {
        answer->replayed = strcmp(db_text(earlier, "sku"), request->sku) == 0 &&
                           db_int(earlier, "delta") == request->delta &&
                           strcmp(db_text(earlier, "reason"), request->reason) == 0;
        return answer->replayed ? NULL : problem_key_reused(batch->arena);
    }
    Problem *problem = stock_adjust(batch->arena, stock, request->delta);
    if (!problem)
        store_add_to_ledger(batch->db, stock->sku, request->delta, request->reason, item->actor, request->key_digest);
    return problem;
}

static void adjust_stock(struct batch *batch, const struct shelf *shelf, const struct work *work) {
    const char *sku = work->item->adjust_stock->sku;
    struct stock *stock = shelf_stock(shelf, sku);
    if (!stock) {
        batch_answer(batch, work, no_such_sku(batch->arena, sku));
        return;
    }
    Answer *answer = PB_NEW(batch->arena, Answer, .call_id = work->item->call_id);
    Problem *problem = adjust_once(batch, stock, work->item, answer);
    batch_answer_to(batch, work->envelope->sender,
                    problem ? pb_choose(answer, problem) : pb_choose(answer, stock->sku));
}

static struct shelf *lock_named_skus(struct batch *batch) {
    struct db_columns names = {0};
    EACH_WORK (work, batch) {
        if (work->item->kind_case == ITEM__KIND_PUT_SKU && work->item->put_sku->sku)
            db_add_row(batch->db, &names, DB_TEXT(work->item->put_sku->sku->sku));
        else if (work->item->kind_case == ITEM__KIND_ADJUST_STOCK)
            db_add_row(batch->db, &names, DB_TEXT(work->item->adjust_stock->sku));
        else if (work->item->kind_case == ITEM__KIND_IMPORT_SKUS)
            import_name_skus(batch->db, &names, work->item->import_skus);
    }
    struct shelf *shelf = shelf_new(batch->arena);
    store_lock_skus(batch->db, shelf, &names);
    shelf->now = db_now(batch->db);
    return shelf;
}

void inventory_handle_changes(struct batch *batch) {
    struct shelf *shelf = lock_named_skus(batch);
    EACH_WORK (work, batch) {
        if (work->item->kind_case == ITEM__KIND_PUT_SKU && work->item->put_sku->sku)
            put_sku(batch, shelf, work);
        else if (work->item->kind_case == ITEM__KIND_ADJUST_STOCK)
            adjust_stock(batch, shelf, work);
        else if (work->item->kind_case == ITEM__KIND_IMPORT_SKUS)
            import_handle(batch, shelf, work);
        else if (work->item->kind_case == ITEM__KIND_DEAD_LETTER_CALL)
            batch_answer(batch, work, letter_calls_answer(batch, work->item->dead_letter_call));
        else
            batch_set_aside_unexpected(batch, work);
    }
    store_save(batch, shelf);
}
