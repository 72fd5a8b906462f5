#include "services/inventory/store/stock.h"

#include "common/domain/addresses.h"
#include "common/domain/ids.h"
#include "common/domain/routing.h"
#include "common/domain/sale.h"
#include "common/domain/sku_terms.h"
#include "services/inventory/rules/stock.h"
#include "services/inventory/store/internal.h"
#include "services/inventory/store/sql.h"

#include <inttypes.h>
#include <string.h>

static const char *const state_names[] = {[HOLD_HELD] = "held", [HOLD_SOLD] = "sold", [HOLD_RELEASED] = "released"};

void store_begin(struct batch *batch) {
    batch->state =
        ARENA_NEW(batch->arena, struct store, .locked = locked_stock_new(batch->arena),
                  .wanted_skus = arena_table_by_text(batch->arena), .wanted_sales = arena_table_by_text(batch->arena),
                  .wanted_holders = holder_table(batch->arena));
}

struct locked_stock *store_stock(const struct batch *batch) {
    return ((struct store *)batch->state)->locked;
}

void store_want_sku(struct batch *batch, const char *sku) {
    struct store *store = batch->state;
    if (g_hash_table_add(store->wanted_skus, (char *)sku))
        db_add_row(batch->db, &store->skus, DB_TEXT(sku));
}

void store_want_holds(struct batch *batch, uint64_t order_id) {
    db_add_row(batch->db, &((struct store *)batch->state)->orders, DB_INT(order_id));
}

static struct term_value term_from_row(const struct db_rows *row, const struct sku_term *term) {
    const char *column = term->sql_name ? term->sql_name : term->name;
    if (term->kind == TERM_TEXT || term->kind == TERM_CURRENCY)
        return (struct term_value){.text = db_text(row, column)};
    return (struct term_value){.number = term->kind == TERM_TIME ? db_time(row, column) : db_int(row, column)};
}

Sku *sku_from_row(struct arena *arena, const struct db_rows *row) {
    Sku *sku =
        PB_NEW(arena, Sku, .sku = db_text(row, "sku"), .available = db_int(row, "available"),
               .reserved = db_int(row, "reserved"), .sold = db_int(row, "sold"), .number = db_int(row, "id"),
               .version = db_int(row, "version"), .counting_earlier_orders = !db_is_null(row, "uncounted_below"));
    sku->gone = db_int(row, "gone");
    sku->tracked = db_int(row, "tracked");
    sku->shortfall = db_int(row, "shortfall");
    sku->counted_at = db_time(row, "counted_at");
    sku_derive_on_hand(sku);
    if (!db_is_null(row, "sales"))
        sku->sales = PB_UNPACK(arena, SaleWindows, db_bytes(row, "sales"));
    EACH_TERM (term)
        sku_term_set(sku, term->name, term_from_row(row, term));
    return sku;
}

void store_add_holds(struct locked_stock *locked, struct db_rows *rows) {
    while (db_next(rows)) {
        struct hold hold = {.order_id = db_int(rows, "order_id"),
                            .sku = db_text(rows, "sku"),
                            .buyer = db_text(rows, "buyer"),
                            .quantity = db_int(rows, "quantity"),
                            .restocked = db_int(rows, "restocked"),
                            .counted = db_bool(rows, "counted"),
                            .holder = holder_from_row(rows),
                            .is_tracked = !db_is_null(rows, "shipped"),
                            .shipped = db_int(rows, "shipped"),
                            .returned = db_int(rows, "returned")};
        while (hold.state < HOLD_RELEASED && strcmp(state_names[hold.state], db_text(rows, "state")) != 0)
            hold.state++;
        if (!hold_of_line(locked, hold.order_id, hold.sku))
            stock_add_hold(locked, &hold);
    }
}

static void load(struct batch *batch, const struct sql *find_skus) {
    struct store *store = batch->state;
    struct locked_stock *locked = store->locked;
    struct db_rows *skus = db_query_columns(batch->db, find_skus, &store->skus);
    struct db_rows *holds = db_query_columns(batch->db, &sql_load_holds_of_orders, &store->orders);
    locked->now = db_now(batch->db);
    while (db_next(skus))
        stock_add_sku(locked, sku_from_row(batch->arena, skus));
    store_add_holds(locked, holds);
}

void store_lock_skus(struct batch *batch) {
    load(batch, &sql_lock_skus);
}

void store_lock(struct batch *batch) {
    store_lock_skus(batch);
    store_lock_sales(batch);
}

void store_read(struct batch *batch) {
    load(batch, &sql_read_skus);
}

void store_seller_order(struct batch *batch, const SellerOrderChanged *change) {
    db_add_row(batch->db, &((struct store *)batch->state)->seller_orders, DB_TEXT(change->seller),
               DB_INT(change->order_id), DB_INT(change->version),
               DB_TEXT(pb_enum_name(&order__status__descriptor, change->status).text));
}

void store_publish(struct batch *batch, StockEvent *event, int64_t subject, int64_t version) {
    event->id = arena_printf(batch->arena, "%s.%" PRId64 ".%" PRId64, event->type, subject, version);
    event->at = store_stock(batch)->now;
    batch_send(batch, address_of(event, &order_databases[0]), (bytes){0}, event);
}

void store_save(struct batch *batch) {
    const struct store *store = batch->state;
    const struct locked_stock *locked = store->locked;
    struct db *db = batch->db;
    struct db_columns counts = {0}, added = {0}, changed = {0};
    store_save_movements(batch);
    store_save_sales(batch);
    EACH (stock, locked->stocks) {
        Sku *sku = (*stock)->sku;
        if (!(*stock)->changed)
            continue;
        if ((*stock)->has_new_windows)
            db_query(db, &sql_save_windows, DB_TEXT(sku->sku),
                     DB_BYTES(sku->sales ? pb_pack(batch->arena, sku->sales) : (bytes){0}));
        sku->version++;
        batch_announce(batch,
                       PB_NEW(batch->arena, Announcement, .kind = ANNOUNCEMENT__KIND__SKU, .id = sku_id(sku->sku),
                              .version = sku->version, .packed = pb_pack(batch->arena, sku), .at = locked->now));
        db_add_row(db, &counts, DB_TEXT(sku->sku), DB_INT(sku->version), DB_INT(sku->available), DB_INT(sku->reserved),
                   DB_INT(sku->sold), DB_INT(sku->gone), DB_INT(sku->tracked), DB_INT(sku->shortfall),
                   DB_TIME(sku->counted_at));
        if ((*stock)->was_available != (sku->available > 0))
            store_publish(batch,
                          PB_NEW(batch->arena, StockEvent,
                                 .type = sku->available ? "sku.back_in_stock" : "sku.sold_out", .sku = sku->sku,
                                 .quantity = sku->available),
                          sku->number, sku->version);
    }
    EACH (each, locked->holds) {
        const struct hold *hold = *each;
#define KEY_AND_STATE                                                                                                  \
    DB_INT(hold->order_id), DB_TEXT(hold->sku), DB_INT(hold->restocked), DB_BOOL(hold->counted),                       \
        DB_TEXT(state_names[hold->state]),                                                                             \
        DB_BYTES(BYTES(hold->holder.digest, hold->holder.sale_id ? KEY_DIGEST_BYTES : 0)),                             \
        (struct db_value){DB_TYPE_INT, !hold->is_tracked, hold->shipped}, (struct db_value) {                          \
        DB_TYPE_INT, !hold->is_tracked, hold->returned                                                                 \
    }
        if (hold->change == HOLD_NEW)
            db_add_row(db, &added, KEY_AND_STATE, DB_TEXT(hold->buyer), DB_INT(hold->quantity),
                       (struct db_value){DB_TYPE_INT, !hold->holder.sale_id, hold->holder.sale_id});
        else if (hold->change == HOLD_CHANGED)
            db_add_row(db, &changed, KEY_AND_STATE);
    }
    db_query_columns(db, &sql_save_counts, &counts);
    db_query_columns(db, &sql_add_holds, &added);
    db_query_columns(db, &sql_save_holds, &changed);
    db_query_columns(db, &sql_save_seller_orders, &store->seller_orders);
}

static struct db_value term_parameter(const Sku *sku, const struct sku_term *term) {
    const struct term_value value = sku_term_get(sku, term->name);
    if (value.text)
        return DB_TEXT(value.text);
    if (term->kind == TERM_SWITCH)
        return DB_BOOL(value.number);
    return term->kind == TERM_TIME ? DB_TIME(value.number) : DB_INT(value.number);
}

bool store_count_earlier_holds(struct db *db, const char *sku, int64_t below) {
    enum { HOLDS_AT_ONCE = 5000 };
    struct db_rows *row = db_query(db, &sql_count_earlier_holds, DB_TEXT(sku), DB_INT(below), DB_INT(HOLDS_AT_ONCE));
    return db_next(row) && !db_is_null(row, "uncounted_below");
}

struct stock *store_put_sku(struct db *db, struct locked_stock *locked, const Sku *terms) {
    struct stock *stock = stock_of_sku(locked, terms->sku);
    if (!stock) {
        struct db_rows *added = db_query(db, &sql_add_sku, DB_TEXT(terms->sku));
        stock = stock_add_sku(
            locked, PB_NEW(locked->arena, Sku, .sku = terms->sku, .number = db_next(added) ? db_int(added, "id") : 0));
    }
    if (sku_has_buyer_rules(terms) && !sku_has_buyer_rules(stock->sku) && stock->sku->reserved + stock->sku->sold > 0)
        stock->sku->counting_earlier_orders = store_count_earlier_holds(db, terms->sku, INT64_MAX);
    struct db_value parameters[DB_MAX_PARAMETERS + 1] = {DB_TEXT(terms->sku)};
    EACH_TERM (term) {
        g_assert(term - sku_terms + 1 < DB_MAX_PARAMETERS);
        parameters[term - sku_terms + 1] = term_parameter(terms, term);
        sku_term_set(stock->sku, term->name, sku_term_get(terms, term->name));
    }
    db_send(db, &sql_save_terms, NULL, parameters);
    stock_recount(stock);
    return stock;
}

void store_add_to_ledger(struct db *db, const Sku *sku, int64_t delta, const char *reason, const char *actor,
                         bytes key_digest) {
    db_query(db, &sql_add_to_ledger, DB_TEXT(sku->sku), DB_INT(delta), DB_INT(stock_total(sku)), DB_TEXT(reason),
             DB_TEXT(actor), DB_BYTES(key_digest), DB_BOOL(false), DB_BYTES(BYTES(NULL, 0)));
}
