/* Everyone looks at the same few SKUs, so a batch reads each once. Gateways keep the answers. */
#include "common/postgres/page.h"
#include "services/inventory/handlers/handlers.h"
#include "services/inventory/rules/stock.h"
#include "services/inventory/store/sql.h"
#include "services/inventory/store/stock.h"

static void want_sku(struct batch *batch, struct work *work) {
    store_want_sku(batch, work->item->get_sku->sku);
}

static void get_sku(struct batch *batch, const struct work *work) {
    const struct locked_stock *locked = store_stock(batch);
    const char *sku = work->item->get_sku->sku;
    const struct stock *stock = stock_of_sku(locked, sku);
    if (stock)
        batch_answer(batch, work, stock->sku, .read_at = locked->now);
    else
        batch_answer(batch, work, no_such_sku(batch->arena, sku), .read_at = locked->now, .missing_skus = &sku,
                     .n_missing_skus = 1);
}

static void want_listed_skus(struct batch *batch, struct work *work) {
    EACH_IN (sku, work->item->list_skus, skus)
        store_want_sku(batch, sku);
}

static void list_named_skus(struct batch *batch, const struct work *work) {
    const struct locked_stock *locked = store_stock(batch);
    sku_list found = {0};
    LIST(const char *) missing = {0};
    EACH_IN (name, work->item->list_skus, skus) {
        const struct stock *stock = stock_of_sku(locked, name);
        if (stock)
            LIST_ADD(batch->arena, found, stock->sku);
        else
            LIST_ADD(batch->arena, missing, name);
    }
    batch_answer(batch, work, sku_page(batch->arena, found, work->item->list_skus), .read_at = locked->now,
                 .missing_skus = missing.at, .n_missing_skus = missing.count);
}

static void list_skus(struct batch *batch, const struct work *work) {
    const ListSkus *request = work->item->list_skus;
    if (request->n_skus) {
        list_named_skus(batch, work);
        return;
    }
    struct page page = page_start(batch->arena, request->before, request->limit);
    SkuList *list = PB_NEW(batch->arena, SkuList);
    for (struct db_rows *rows = db_query(batch->db, &sql_list_skus, PAGE_BOUNDS(page)); page_next(&page, rows);)
        PB_ADD(batch->arena, list, data, sku_from_row(batch->arena, rows));
    list->next_cursor = page.next_cursor;
    batch_answer(batch, work, list, .read_at = store_stock(batch)->now);
}

static void want_ledgers_sku(struct batch *batch, struct work *work) {
    store_want_sku(batch, work->item->list_ledger->sku);
}

static void list_ledger(struct batch *batch, const struct work *work) {
    const ListLedger *request = work->item->list_ledger;
    if (!stock_of_sku(store_stock(batch), request->sku)) {
        batch_answer(batch, work, no_such_sku(batch->arena, request->sku));
        return;
    }
    struct page page = page_start(batch->arena, request->before, request->limit);
    struct db_rows *rows = db_query(batch->db, &sql_list_ledger, DB_TEXT(request->sku), PAGE_BOUNDS(page));
    Ledger *ledger = PB_NEW(batch->arena, Ledger);
    while (page_next(&page, rows))
        PB_ADD(batch->arena, ledger, data,
               PB_NEW(batch->arena, LedgerEntry, .id = db_int(rows, "id"), .delta = db_int(rows, "delta"),
                      .total = db_int(rows, "total"), .reason = db_text(rows, "reason"),
                      .actor = db_text(rows, "actor"), .at = db_time(rows, "at")));
    ledger->next_cursor = page.next_cursor;
    batch_answer(batch, work, ledger);
}

static const char *validate_filter(const Item *item) {
    return item->list_seller_orders->filter ? NULL : "the list has no filter";
}

static void list_seller_orders(struct batch *batch, const struct work *work) {
    const ListOrders *filter = work->item->list_seller_orders->filter;
    struct page page = page_start(batch->arena, (int64_t)filter->before, filter->limit);
    struct db_rows *rows = db_query(batch->db, &sql_list_seller_orders, DB_TEXT(filter->seller),
                                    DB_TEXT(pb_enum_name(&order__status__descriptor, filter->status).text),
                                    DB_INT(filter->since), PAGE_BOUNDS(page));
    SellerOrderIds *found = PB_NEW(batch->arena, SellerOrderIds);
    while (page_next(&page, rows))
        PB_ADD(batch->arena, found, ids, db_int(rows, "id"));
    found->next_cursor = page.next_cursor;
    batch_answer(batch, work, found);
}

static void get_hold(struct batch *batch, const struct work *work) {
    const GetHold *request = work->item->get_hold;
    Hold *hold = PB_NEW(batch->arena, Hold, .order_id = request->order_id);
    for (struct db_rows *rows = db_query(batch->db, &sql_read_hold, DB_INT(request->order_id)); db_next(rows);)
        PB_ADD(batch->arena, hold, lines,
               PB_NEW(batch->arena, HeldLine, .sku = db_text(rows, "sku"), .state = db_text(rows, "state"),
                      .quantity = db_int(rows, "quantity"), .restocked = db_int(rows, "restocked")));
    batch_answer(batch, work, hold);
}

static const struct handler handlers[] = {
    {ITEM__KIND_GET_SKU, .lock = want_sku, .apply = get_sku},
    {ITEM__KIND_LIST_SKUS, .lock = want_listed_skus, .apply = list_skus},
    {ITEM__KIND_LIST_LEDGER, .lock = want_ledgers_sku, .apply = list_ledger},
    {ITEM__KIND_LIST_SELLER_ORDERS, .validate = validate_filter, .apply = list_seller_orders},
    {ITEM__KIND_GET_HOLD, .apply = get_hold},
    {ITEM__KIND_LIST_SALES, .lock = want_listed_sales, .apply = answer_sales},
    {ITEM__KIND_FOLLOW_SALE, .lock = want_followed_sale, .apply = follow_sale},
    {ITEM__KIND_LIST_ENTRIES, .lock = want_sale_of_entries, .apply = answer_entries},
    {0},
};
const struct handler_table inventory_read_handlers = {handlers, .begin = store_begin, .load = store_read};
