/* The hot path: a SKU's row is locked and updated once for the whole batch. */
#include "common/domain/lines.h"
#include "common/domain/problem.h"
#include "common/domain/routing.h"
#include "services/inventory/handlers/handlers.h"
#include "services/inventory/rules/stock.h"
#include "services/inventory/store/sql.h"
#include "services/inventory/store/stock.h"

static void want_lines(struct batch *batch, uint64_t order_id, Line *const *lines, size_t count) {
    store_want_holds(batch, order_id);
    for (size_t i = 0; i < count; i++)
        store_want_sku(batch, lines[i]->sku);
}

static void lock_for_settlement(struct batch *batch, struct work *work) {
    const SettleStock *settlement = work->item->settle_stock;
    want_lines(batch, settlement->order_id, settlement->lines, settlement->n_lines);
}

static void lock_for_hold(struct batch *batch, struct work *work) {
    const HoldStock *request = work->state = work->item->hold_stock;
    want_lines(batch, request->order_id, request->lines, request->n_lines);
    EACH_IN (settlement, request, settle_first)
        want_lines(batch, settlement->order_id, settlement->lines, settlement->n_lines);
}

/* Only the locked SKUs can say whether a buyer's other holds matter. */
static void load(struct batch *batch) {
    store_lock_skus(batch);
    struct db_columns pairs = {0};
    EACH_WORK (work, batch) {
        const HoldStock *request = work->state;
        if (request)
            store_want_holders_of(batch, request);
        for (size_t i = 0; request && i < request->n_lines; i++) {
            const struct stock *stock = stock_of_sku(store_stock(batch), request->lines[i]->sku);
            if (stock && sku_has_buyer_rules(stock->sku))
                db_add_row(batch->db, &pairs, DB_TEXT(stock->sku->sku), DB_TEXT(request->buyer));
        }
    }
    store_add_holds(store_stock(batch), db_query_columns(batch->db, &sql_load_holds_of_buyers, &pairs));
    store_lock_sales(batch);
}

static bool try_to_settle(struct locked_stock *locked, const SettleStock *settlement) {
    return lines_are_valid(settlement->lines, settlement->n_lines) && stock_settle(locked, settlement);
}

static void settle_stock(struct batch *batch, const struct work *work) {
    const SettleStock *settlement = work->item->settle_stock;
    if (try_to_settle(store_stock(batch), settlement))
        batch_log(batch, settlement->sold ? "stock sold" : "stock released", LOG_ID("order_id", settlement->order_id),
                  LOG_TRACE(work->item->trace));
    else
        batch_dead_letter(batch, work, "the settlement contradicts the order's holds");
}

static const char *validate_restatement(const Item *item) {
    const SettleStock *settlement = item->restate_stock->settlement;
    return settlement && lines_are_valid(settlement->lines, settlement->n_lines)
               ? NULL
               : "the settlement's lines are out of range";
}

static void lock_for_restatement(struct batch *batch, struct work *work) {
    const SettleStock *settlement = work->item->restate_stock->settlement;
    want_lines(batch, settlement->order_id, settlement->lines, settlement->n_lines);
}

static void restate_stock(struct batch *batch, const struct work *work) {
    const RestateStock *request = work->item->restate_stock;
    if (request->restores_holds && !stock_restore_holds(store_stock(batch), request->settlement))
        batch_log(batch, "a hold's SKU does not exist", LOG_ID("order_id", request->settlement->order_id));
    else if (!request->is_unpaid && !stock_settle(store_stock(batch), request->settlement))
        batch_dead_letter(batch, work, "the settlement contradicts the order's holds");
}

static const char *validate_hold(const Item *item) {
    return lines_are_valid(item->hold_stock->lines, item->hold_stock->n_lines) ? NULL
                                                                               : "the hold's lines are out of range";
}

static void report(struct batch *batch, const struct work *work, const void *outcome) {
    batch_send(batch, address_of(outcome, order_database_to_answer(work->envelope->sender)), work->item->trace,
               outcome);
}

static void hold_stock(struct batch *batch, const struct work *work) {
    struct locked_stock *locked = store_stock(batch);
    const HoldStock *request = work->item->hold_stock;
    /* Each of these also comes as an item of its own, which is where a contradiction is reported. */
    EACH_IN (settlement, request, settle_first)
        (void)try_to_settle(locked, settlement);

    const struct hold_outcome outcome = batch_has_gone_back(batch)
                                            ? (struct hold_outcome){.refusal = problem_selling_stopped(batch->arena)}
                                            : stock_hold(locked, request);
    if (outcome.held)
        report(batch, work, outcome.held);
    else if (outcome.refusal)
        report(batch, work,
               PB_NEW(batch->arena, StockRefused, .order_id = request->order_id, .problem = outcome.refusal));
    batch_log(batch, outcome.held ? "stock held" : "stock not held", LOG_ID("order_id", request->order_id),
              LOG_TRACE(work->item->trace));
}

static void note_seller_order(struct batch *batch, const struct work *work) {
    store_seller_order(batch, work->item->seller_order_changed);
}

static const struct handler handlers[] = {
    {ITEM__KIND_HOLD_STOCK, .validate = validate_hold, .lock = lock_for_hold, .apply = hold_stock},
    {ITEM__KIND_SETTLE_STOCK, .lock = lock_for_settlement, .apply = settle_stock},
    {ITEM__KIND_RESTATE_STOCK, .validate = validate_restatement, .lock = lock_for_restatement, .apply = restate_stock},
    {ITEM__KIND_SELLER_ORDER_CHANGED, .apply = note_seller_order},
    {0},
};
const struct handler_table inventory_queue_handlers = {handlers, .begin = store_begin, .load = load,
                                                       .save = store_save};
