/* The hot path: a SKU's row is locked and updated once for the whole batch. */
#include "common/domain/addresses.h"
#include "common/domain/lines.h"
#include "inventory_statements.h"
#include "services/inventory/handlers.h"
#include "services/inventory/rules.h"
#include "services/inventory/store.h"

struct wanted {
    GHashTable *seen_skus;
    struct db_columns skus, orders;
};

static void want(struct batch *batch, struct wanted *wanted, uint64_t order_id, Line *const *lines, size_t count) {
    db_add_row(batch->db, &wanted->orders, DB_INT(order_id));
    for (size_t i = 0; i < count; i++)
        if (g_hash_table_add(wanted->seen_skus, (char *)lines[i]->sku))
            db_add_row(batch->db, &wanted->skus, DB_TEXT(lines[i]->sku));
}

static void load_buyers_holds(struct batch *batch, struct shelf *shelf) {
    struct db_columns pairs = {0};
    EACH_WORK (work, batch) {
        if (work->item->kind_case != ITEM__KIND_HOLD_STOCK)
            continue;
        EACH_IN (line, work->item->hold_stock, lines) {
            const struct stock *stock = shelf_stock(shelf, line->sku);
            if (stock && sku_has_buyer_rules(stock->sku))
                db_add_row(batch->db, &pairs, DB_TEXT(line->sku), DB_TEXT(work->item->hold_stock->buyer));
        }
    }
    store_read_holds(shelf, db_query_columns(batch->db, &sql_load_holds_of_buyers, &pairs));
}

static struct shelf *load_shelf(struct batch *batch) {
    struct wanted wanted = {.seen_skus = arena_table_by_text(batch->arena)};
    EACH_WORK (work, batch) {
        if (work->item->kind_case == ITEM__KIND_SETTLE_STOCK) {
            const SettleStock *settlement = work->item->settle_stock;
            want(batch, &wanted, settlement->order_id, settlement->lines, settlement->n_lines);
        } else if (work->item->kind_case == ITEM__KIND_HOLD_STOCK) {
            const HoldStock *request = work->item->hold_stock;
            want(batch, &wanted, request->order_id, request->lines, request->n_lines);
            EACH_IN (settlement, request, settle_first)
                want(batch, &wanted, settlement->order_id, settlement->lines, settlement->n_lines);
        }
    }
    struct shelf *shelf = shelf_new(batch->arena);
    store_lock_skus(batch->db, shelf, &wanted.skus);
    struct db_rows *holds = db_query_columns(batch->db, &sql_load_holds_of_orders, &wanted.orders);
    shelf->now = db_now(batch->db);
    store_read_holds(shelf, holds);
    load_buyers_holds(batch, shelf);
    return shelf;
}

static bool try_to_settle(struct shelf *shelf, const SettleStock *settlement) {
    return lines_are_sound(settlement->lines, settlement->n_lines) && stock_settle(shelf, settlement);
}

static void settle(struct batch *batch, struct shelf *shelf, const struct work *work) {
    const SettleStock *settlement = work->item->settle_stock;
    if (try_to_settle(shelf, settlement))
        batch_log(batch, settlement->sold ? "stock sold" : "stock released", LOG_ID("order_id", settlement->order_id),
                  LOG_TRACE(work->item->trace));
    else
        batch_set_aside(batch, work, "the settlement contradicts the order's holds");
}

static void hold(struct batch *batch, struct shelf *shelf, const struct work *work) {
    const HoldStock *request = work->item->hold_stock;
    if (!lines_are_sound(request->lines, request->n_lines)) {
        batch_set_aside(batch, work, "the hold's lines are out of range");
        return;
    }
    /* Each of these also comes as an item of its own, which is where a contradiction is reported. */
    EACH_IN (settlement, request, settle_first)
        (void)try_to_settle(shelf, settlement);

    const struct hold_outcome outcome = stock_hold(shelf, request);
    struct stock *obstacle = outcome.refusal ? shelf_stock(shelf, outcome.refusal->sku) : NULL;
    if (obstacle) /* the gateway that sent this does not know yet */
        obstacle->is_news = true;
    const char *saga = order_database_to_answer(work->envelope->sender)->saga;
    if (outcome.held)
        batch_send(batch, saga, work->item->trace, outcome.held);
    else if (outcome.refusal)
        batch_send(batch, saga, work->item->trace,
                   PB_NEW(batch->arena, StockRefused, .order_id = request->order_id, .problem = outcome.refusal));
    batch_log(batch, outcome.held ? "stock held" : "stock not held", LOG_ID("order_id", request->order_id),
              LOG_TRACE(work->item->trace));
}

static void add_seller_row(struct batch *batch, struct db_columns *rows, const SellerOrderChanged *change) {
    db_add_row(batch->db, rows, DB_TEXT(change->seller), DB_INT(change->order_id), DB_INT(change->version),
               DB_TEXT(pb_enum_name(&order__status__descriptor, change->status).text));
}

void inventory_handle_queue(struct batch *batch) {
    struct shelf *shelf = load_shelf(batch);
    struct db_columns seller_rows = {0};
    EACH_WORK (work, batch) {
        if (work->item->kind_case == ITEM__KIND_HOLD_STOCK)
            hold(batch, shelf, work);
        else if (work->item->kind_case == ITEM__KIND_SETTLE_STOCK)
            settle(batch, shelf, work);
        else if (work->item->kind_case == ITEM__KIND_SELLER_ORDER_CHANGED)
            add_seller_row(batch, &seller_rows, work->item->seller_order_changed);
        else
            batch_set_aside_unexpected(batch, work);
    }
    store_save(batch, shelf);
    db_query_columns(batch->db, &sql_save_seller_orders, &seller_rows);
}
