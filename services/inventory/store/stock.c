#include "services/inventory/store.h"

#include "common/domain/ids.h"
#include "inventory_statements.h"
#include "services/inventory/rules.h"

#include <string.h>

static const char *const state_names[] = {[HOLD_HELD] = "held", [HOLD_SOLD] = "sold", [HOLD_RELEASED] = "released"};

Sku *store_read_sku(struct arena *arena, const struct db_rows *row) {
    const int64_t limit = db_int(row, "limit_per_buyer");
    return PB_NEW(arena, Sku, .sku = db_text(row, "sku"), .title = db_text(row, "title"), .price = db_int(row, "price"),
                  .currency = db_text(row, "currency"), .seller = db_text(row, "seller"),
                  .limit_case = limit ? SKU__LIMIT_LIMIT_PER_BUYER : SKU__LIMIT__NOT_SET, .limit_per_buyer = limit,
                  .one_unpaid_order = db_bool(row, "one_unpaid_order"),
                  .sale_starts_at = db_time(row, "sale_starts_at"), .sale_ends_at = db_time(row, "sale_ends_at"),
                  .paused = db_bool(row, "paused"), .pay_window = db_int(row, "pay_window_ms"),
                  .available = db_int(row, "available"), .reserved = db_int(row, "reserved"),
                  .sold = db_int(row, "sold"), .number = db_int(row, "id"));
}

void store_read_stocks(struct shelf *shelf, struct db_rows *rows) {
    while (db_next(rows))
        shelf_add_stock(shelf, store_read_sku(shelf->arena, rows))->version = db_int(rows, "version");
}

void store_lock_skus(struct db *db, struct shelf *shelf, const struct db_columns *names) {
    store_read_stocks(shelf, db_query_columns(db, &sql_lock_skus, names));
}

void store_read_holds(struct shelf *shelf, struct db_rows *rows) {
    while (db_next(rows)) {
        struct hold hold = {.order_id = db_int(rows, "order_id"),
                            .sku = db_text(rows, "sku"),
                            .buyer = db_text(rows, "buyer"),
                            .quantity = db_int(rows, "quantity"),
                            .restocked = db_int(rows, "restocked"),
                            .counted = db_bool(rows, "counted")};
        while (hold.state < HOLD_RELEASED && strcmp(state_names[hold.state], db_text(rows, "state")) != 0)
            hold.state++;
        if (!shelf_hold(shelf, hold.order_id, hold.sku))
            shelf_add_hold(shelf, &hold);
    }
}

void store_save(struct batch *batch, const struct shelf *shelf) {
    struct db *db = batch->db;
    struct db_columns counts = {0}, added = {0}, changed = {0};
    EACH (stock, shelf->stocks) {
        const Sku *sku = (*stock)->sku;
        const int64_t version = (*stock)->version + (*stock)->changed;
        if ((*stock)->changed || (*stock)->is_news)
            batch_announce(batch,
                           PB_NEW(batch->arena, Announcement, .kind = ANNOUNCEMENT__KIND__SKU, .id = sku_id(sku->sku),
                                  .version = version, .packed = pb_pack(batch->arena, sku), .at = shelf->now));
        if ((*stock)->changed)
            db_add_row(db, &counts, DB_TEXT(sku->sku), DB_INT(version), DB_INT(sku->available), DB_INT(sku->reserved),
                       DB_INT(sku->sold));
    }
    EACH (each, shelf->holds) {
        const struct hold *hold = *each;
#define KEY_AND_STATE                                                                                                  \
    DB_INT(hold->order_id), DB_TEXT(hold->sku), DB_INT(hold->restocked), DB_BOOL(hold->counted),                       \
        DB_TEXT(state_names[hold->state])
        if (hold->change == HOLD_NEW)
            db_add_row(db, &added, KEY_AND_STATE, DB_TEXT(hold->buyer), DB_INT(hold->quantity));
        else if (hold->change == HOLD_CHANGED)
            db_add_row(db, &changed, KEY_AND_STATE);
    }
    db_query_columns(db, &sql_save_counts, &counts);
    db_query_columns(db, &sql_add_holds, &added);
    db_query_columns(db, &sql_save_holds, &changed);
}

struct stock *store_put_sku(struct db *db, struct shelf *shelf, const Sku *terms) {
    struct stock *stock = shelf_stock(shelf, terms->sku);
    struct db_rows *saved =
        db_query(db, stock ? &sql_save_terms : &sql_add_sku, DB_TEXT(terms->sku), DB_TEXT(terms->title),
                 DB_INT(terms->price), DB_TEXT(terms->currency), DB_TEXT(terms->seller), DB_INT(terms->limit_per_buyer),
                 DB_BOOL(terms->one_unpaid_order), DB_TIME(terms->sale_starts_at), DB_TIME(terms->sale_ends_at),
                 DB_BOOL(terms->paused), DB_INT(terms->pay_window));
    if (!stock)
        stock = shelf_add_stock(
            shelf, PB_NEW(shelf->arena, Sku, .sku = terms->sku, .number = db_next(saved) ? db_int(saved, "id") : 0));
    const Sku before = *stock->sku;
    if (sku_has_buyer_rules(terms) && !sku_has_buyer_rules(&before) && before.reserved + before.sold > 0)
        db_query(db, &sql_count_earlier_holds, DB_TEXT(terms->sku));
    *stock->sku = *terms;
    stock->sku->available = before.available;
    stock->sku->reserved = before.reserved;
    stock->sku->sold = before.sold;
    stock->sku->number = before.number;
    stock->changed = true;
    return stock;
}

void store_add_to_ledger(struct db *db, const Sku *sku, int64_t delta, const char *reason, const char *actor,
                         bytes key_digest) {
    db_query(db, &sql_add_to_ledger, DB_TEXT(sku->sku), DB_INT(delta), DB_INT(stock_total(sku)), DB_TEXT(reason),
             DB_TEXT(actor), DB_BYTES(key_digest));
}
