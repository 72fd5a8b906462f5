#include "common/domain/page.h"
#include "inventory_statements.h"
#include "services/inventory/handlers.h"
#include "services/inventory/rules.h"
#include "services/inventory/store.h"

static void add_names(struct batch *batch, struct db_columns *names, const ListSkus *request) {
    for (size_t i = 0; i < request->n_skus; i++)
        db_add_row(batch->db, names, DB_TEXT(request->skus[i]));
}

/* Everyone looks at the same few SKUs, so the batch reads each once, and announces it for the gateways to keep. */
static struct shelf *read_named_skus(struct batch *batch) {
    struct db_columns names = {0};
    EACH_WORK (work, batch) {
        if (work->item->kind_case == ITEM__KIND_GET_SKU)
            db_add_row(batch->db, &names, DB_TEXT(work->item->get_sku->sku));
        else if (work->item->kind_case == ITEM__KIND_LIST_LEDGER)
            db_add_row(batch->db, &names, DB_TEXT(work->item->list_ledger->sku));
        else if (work->item->kind_case == ITEM__KIND_LIST_SKUS)
            add_names(batch, &names, work->item->list_skus);
    }
    struct shelf *shelf = shelf_new(batch->arena);
    struct db_rows *rows = db_query_columns(batch->db, &sql_read_skus, &names);
    shelf->now = db_now(batch->db);
    store_read_stocks(shelf, rows);
    EACH (stock, shelf->stocks)
        (*stock)->is_news = true;
    store_save(batch, shelf);
    return shelf;
}

static const void *get_sku(struct batch *batch, const struct shelf *shelf, const GetSku *request) {
    const struct stock *stock = shelf_stock(shelf, request->sku);
    return stock ? (const void *)stock->sku : no_such_sku(batch->arena, request->sku);
}

static SkuList *list_skus(struct batch *batch, const ListSkus *request) {
    struct page page = page_start(batch->arena, request->before, request->limit);
    struct db_columns names = {0};
    add_names(batch, &names, request);
    struct db_rows *rows = names.rows ? db_query_columns(batch->db, &sql_list_named_skus, &names, PAGE_BOUNDS(page))
                                      : db_query(batch->db, &sql_list_skus, PAGE_BOUNDS(page));
    SkuList *list = PB_NEW(batch->arena, SkuList);
    while (page_next(&page, rows))
        PB_ADD(batch->arena, list, data, store_read_sku(batch->arena, rows));
    list->next_cursor = page.next_cursor;
    return list;
}

static const void *list_ledger(struct batch *batch, const struct shelf *shelf, const ListLedger *request) {
    if (!shelf_stock(shelf, request->sku))
        return no_such_sku(batch->arena, request->sku);
    struct page page = page_start(batch->arena, request->before, request->limit);
    struct db_rows *rows = db_query(batch->db, &sql_list_ledger, DB_TEXT(request->sku), PAGE_BOUNDS(page));
    Ledger *ledger = PB_NEW(batch->arena, Ledger);
    while (page_next(&page, rows))
        PB_ADD(batch->arena, ledger, data,
               PB_NEW(batch->arena, LedgerEntry, .id = db_int(rows, "id"), .delta = db_int(rows, "delta"),
                      .total = db_int(rows, "total"), .reason = db_text(rows, "reason"),
                      .actor = db_text(rows, "actor"), .at = db_time(rows, "at")));
    ledger->next_cursor = page.next_cursor;
    return ledger;
}

static SellerOrderIds *list_seller_orders(struct batch *batch, const ListOrders *filter) {
    struct page page = page_start(batch->arena, (int64_t)filter->before, filter->limit);
    struct db_rows *rows = db_query(batch->db, &sql_list_seller_orders, DB_TEXT(filter->seller),
                                    DB_TEXT(pb_enum_name(&order__status__descriptor, filter->status).text),
                                    DB_INT(filter->since), PAGE_BOUNDS(page));
    SellerOrderIds *found = PB_NEW(batch->arena, SellerOrderIds);
    while (page_next(&page, rows))
        PB_ADD(batch->arena, found, ids, db_int(rows, "id"));
    found->next_cursor = page.next_cursor;
    return found;
}

static Hold *get_hold(struct batch *batch, const GetHold *request) {
    Hold *hold = PB_NEW(batch->arena, Hold, .order_id = request->order_id);
    for (struct db_rows *rows = db_query(batch->db, &sql_read_hold, DB_INT(request->order_id)); db_next(rows);)
        PB_ADD(batch->arena, hold, lines,
               PB_NEW(batch->arena, HeldLine, .sku = db_text(rows, "sku"), .state = db_text(rows, "state"),
                      .quantity = db_int(rows, "quantity"), .restocked = db_int(rows, "restocked")));
    return hold;
}

void inventory_handle_reads(struct batch *batch) {
    const struct shelf *shelf = read_named_skus(batch);
    EACH_WORK (work, batch) {
        const Item *item = work->item;
        if (item->kind_case == ITEM__KIND_GET_SKU)
            batch_answer(batch, work, get_sku(batch, shelf, item->get_sku));
        else if (item->kind_case == ITEM__KIND_LIST_SKUS)
            batch_answer(batch, work, list_skus(batch, item->list_skus));
        else if (item->kind_case == ITEM__KIND_LIST_LEDGER)
            batch_answer(batch, work, list_ledger(batch, shelf, item->list_ledger));
        else if (item->kind_case == ITEM__KIND_LIST_SELLER_ORDERS && item->list_seller_orders->filter)
            batch_answer(batch, work, list_seller_orders(batch, item->list_seller_orders->filter));
        else if (item->kind_case == ITEM__KIND_GET_HOLD)
            batch_answer(batch, work, get_hold(batch, item->get_hold));
        else
            batch_set_aside_unexpected(batch, work);
    }
}
