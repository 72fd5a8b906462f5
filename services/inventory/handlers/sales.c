#include "services/inventory/rules/sales.h"
#include "common/domain/catalog.h"
#include "common/domain/problem.h"
#include "common/postgres/page.h"
#include "services/inventory/handlers/handlers.h"
#include "services/inventory/store/sql.h"
#include "services/inventory/store/stock.h"

enum { ENTRIES_PER_UPDATE = 8192, FULL_PAGE_SKUS = 300 };

const char *validate_sale(const Item *item) {
    return item->put_sale->sale ? NULL : "the sale has no terms";
}

void lock_for_sale(struct batch *batch, struct work *work) {
    const Sale *terms = work->item->put_sale->sale;
    store_want_sale(batch, terms->sale);
    EACH_IN (sku, terms, skus)
        store_want_sku(batch, sku);
}

struct sale *locked_sale(struct batch *batch, const char *name) {
    struct sale *sale = sale_named(store_stock(batch), name);
    if (!sale || sale_has_all_skus(store_stock(batch), sale->sale))
        return sale;
    db_fail(batch->db, ERROR_RACE, "the sale %s was made while its SKUs were being locked", name);
    return NULL;
}

void apply_sale(struct batch *batch, const struct work *work) {
    struct locked_stock *locked = store_stock(batch);
    const PutSale *request = work->item->put_sale;
    struct sale *sale = locked_sale(batch, request->sale->sale);
    const bool is_new = !sale;
    Problem *problem =
        precondition_check(batch->arena, request->precondition, sale ? sale_fingerprint(batch->arena, sale->sale) : 0);
    if (!problem)
        problem = sale_check_terms(locked, sale, request->sale);
    if (problem) {
        batch_answer(batch, work, problem);
        return;
    }
    if (is_new)
        sale = store_add_sale(batch, request->sale->sale);
    sale_put_terms(locked, sale, request->sale);
    store_shorten_offers(batch, sale->sale);
    batch_answer(batch, work, sale_describe(locked, sale->sale), .created = is_new);
}

void lock_for_deletion(struct batch *batch, struct work *work) {
    store_want_sale(batch, work->item->delete_sale->sale);
}

void apply_deletion(struct batch *batch, const struct work *work) {
    const char *name = work->item->delete_sale->sale;
    struct sale *sale = locked_sale(batch, name);
    const Sale *last_state = sale ? sale_describe(store_stock(batch), sale->sale) : NULL;
    const Problem *problem = sale ? sale_delete(store_stock(batch), sale) : no_such_sale(batch->arena, name);
    if (problem)
        batch_answer(batch, work, problem);
    else
        batch_answer(batch, work, last_state);
}

void want_listed_sales(struct batch *batch, struct work *work) {
    const ListSales *request = work->item->list_sales;
    struct page page = page_start(batch->arena, request->before, request->limit);
    SaleList *list = work->state = PB_NEW(batch->arena, SaleList);
    struct db_rows *rows = db_query(batch->db, &sql_list_sales, PAGE_BOUNDS(page));
    size_t skus = 0;
    for (Sale *sale = NULL; page_next(&page, rows) && (sale = sale_from_row(batch, rows));) {
        PB_ADD(batch->arena, list, data, sale);
        EACH_IN (in_sale, sale, stock)
            store_want_sku(batch, in_sale->sku);
        if ((skus += sale->n_stock) >= FULL_PAGE_SKUS) /* so that the page fits a message */
            page.limit = page.taken;
    }
    list->next_cursor = page.next_cursor;
}

void answer_sales(struct batch *batch, const struct work *work) {
    SaleList *list = work->state;
    for (size_t i = 0; i < list->n_data && !db_has_failed(batch->db); i++)
        list->data[i] = sale_describe(store_stock(batch), list->data[i]);
    batch_answer(batch, work, list);
}

static const FollowSale *follow_request(const Item *item) {
    return item->kind_case == ITEM__KIND_DRAW_SALE ? item->draw_sale->request : item->follow_sale;
}

void want_followed_sale(struct batch *batch, struct work *work) {
    work->state = (Sale *)store_want_sale(batch, follow_request(work->item)->sale);
}

static void add_changed_entries(struct batch *batch, SaleUpdate *update) {
    struct arena *arena = batch->arena;
    const Sale *sale = update->sale;
    struct db_rows *rows = db_query(batch->db, &sql_read_changed_entries, DB_INT(sale->id), DB_INT(update->after),
                                    DB_INT(ENTRIES_PER_UPDATE));
    LIST(uint64_t) holders = {0}, places = {0};
    LIST(uint32_t) skus = {0}, quantities = {0};
    LIST(Entry__Status) statuses = {0};
    LIST(int64_t) expiries = {0};
    size_t seen = 0;
    for (; db_next(rows); seen++) {
        const Entry *entry = PB_UNPACK(arena, Entry, db_bytes(rows, "document"));
        uint32_t sku = 0;
        while (entry && sku < sale->n_stock && strcmp(sale->stock[sku]->sku, entry->sku) != 0)
            sku++;
        if (db_int(rows, "revision") > sale->version) /* since the sale was read. It comes with the next update */
            break;
        update->through = db_int(rows, "revision");
        if (!entry || sku == sale->n_stock)
            continue;
        LIST_ADD(arena, holders, (uint64_t)db_int(rows, "holder_prefix"));
        LIST_ADD(arena, places, (uint64_t)entry->place);
        LIST_ADD(arena, statuses, entry->status);
        LIST_ADD(arena, skus, sku);
        LIST_ADD(arena, quantities, (uint32_t)entry->quantity);
        LIST_ADD(arena, expiries, entry->status == ENTRY__STATUS__OFFERED ? entry->offer_expires_at : 0);
    }
    if (seen < ENTRIES_PER_UPDATE)
        update->through = sale->version;
    update->n_holders = update->n_places = update->n_statuses = update->n_skus = update->n_quantities =
        update->n_expiries = holders.count;
    update->holders = holders.at;
    update->places = places.at;
    update->statuses = statuses.at;
    update->skus = skus.at;
    update->quantities = quantities.at;
    update->expiries = expiries.at;
}

void follow_sale(struct batch *batch, const struct work *work) {
    const FollowSale *request = follow_request(work->item);
    const bool is_locked = work->item->kind_case == ITEM__KIND_DRAW_SALE;
    const struct sale *locked = is_locked ? locked_sale(batch, request->sale) : NULL;
    const Sale *sale = locked ? locked->sale : work->state;
    SaleUpdate *update = PB_NEW(batch->arena, SaleUpdate, .name = request->sale, .at = store_stock(batch)->now);
    if (sale && !db_has_failed(batch->db)) {
        update->sale = sale_describe(store_stock(batch), sale);
        /* A copy is ahead only of a database that was restored. */
        update->through = update->after =
            request->sale_id == sale->id && request->after <= sale->version ? request->after : 0;
        if (request->with_entries && !is_locked) /* the batch's own changes are not saved yet */
            add_changed_entries(batch, update);
    }
    batch_answer(batch, work, update);
}
