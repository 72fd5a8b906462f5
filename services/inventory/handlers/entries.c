#include "common/domain/catalog.h"
#include "common/domain/limits.h"
#include "common/domain/lines.h"
#include "common/postgres/page.h"
#include "services/inventory/handlers/handlers.h"
#include "services/inventory/rules/sales.h"
#include "services/inventory/store/sql.h"
#include "services/inventory/store/stock.h"

enum { MAX_SCANNED = 20000 };

static const char *validate_entry(const Item *item) {
    const int64_t quantity = item->put_entry->quantity;
    return quantity >= 1 && quantity <= MAX_ENTRY_QUANTITY ? NULL : "the entry's quantity is out of range";
}

static void want_entrant(struct batch *batch, const char *name, const char *buyer, const Shopper *shopper) {
    const Sale *sale = store_want_sale(batch, name);
    if (sale)
        store_want_holder(batch, holder_named(sale->id, sale_holder_name(buyer, shopper)), true);
}

/* A sale that was made since the lock was planned counts as missing, because its entries were not loaded. */
static struct sale *wanted_sale(struct batch *batch, const char *name) {
    const Sale *wanted = store_want_sale(batch, name);
    struct sale *sale = locked_sale(batch, name);
    return wanted && sale && wanted->id == sale->sale->id ? sale : NULL;
}

static void lock_for_entry(struct batch *batch, struct work *work) {
    const PutEntry *request = work->item->put_entry;
    want_entrant(batch, request->sale, request->buyer, request->shopper);
}

static void put_entry(struct batch *batch, const struct work *work) {
    const PutEntry *request = work->item->put_entry;
    struct sale *sale = wanted_sale(batch, request->sale);
    struct entry *entry = NULL;
    bool is_new = false;
    const Problem *problem = sale ? entry_put(store_stock(batch), sale, request, &entry, &is_new)
                                  : no_such_sale(batch->arena, request->sale);
    if (problem)
        batch_answer(batch, work, problem);
    else
        batch_answer(batch, work, entry->entry, .created = is_new, .is_drawn = sale->sale->drawn_at != 0);
}

static void lock_for_withdrawal(struct batch *batch, struct work *work) {
    const WithdrawEntry *request = work->item->withdraw_entry;
    const Sale *sale = store_want_sale(batch, request->sale);
    if (!sale)
        return;
    struct holder holder = holder_named(sale->id, sale_holder_name(request->buyer, request->shopper));
    const holder_list found =
        request->is_strike ? store_want_entries_of(batch, request->buyer, sale->id) : (holder_list){0};
    if (found.count)
        holder = found.at[0];
    store_want_holder(batch, holder, true);
    work->state = arena_copy(batch->arena, &holder, sizeof holder);
}

static void withdraw_entry(struct batch *batch, const struct work *work) {
    const WithdrawEntry *request = work->item->withdraw_entry;
    const struct sale *sale = wanted_sale(batch, request->sale);
    const bool is_visible = sale && (request->is_strike || store_stock(batch)->now >= sale->sale->hidden_until);
    struct entry *entry = is_visible ? entry_of_holder(store_stock(batch), *(struct holder *)work->state) : NULL;
    const Problem *problem = is_visible ? no_such_entry(batch->arena) : no_such_sale(batch->arena, request->sale);
    if (entry)
        problem = entry_withdraw(store_stock(batch), entry, request->is_strike);
    if (!entry || problem)
        batch_answer(batch, work, problem);
    else
        batch_answer(batch, work, entry->entry);
}

static const char *validate_claim(const Item *item) {
    const HoldStock *order = item->claim_offers->order;
    return order && lines_are_valid(order->lines, order->n_lines) ? NULL : "the claim has no valid lines";
}

static void lock_for_claim(struct batch *batch, struct work *work) {
    EACH_IN (line, work->item->claim_offers->order, lines)
        store_want_sku(batch, line->sku);
}

static void claim_offers(struct batch *batch, const struct work *work) {
    offers_claim(store_stock(batch), work->item->claim_offers->order, work->item->claim_offers->timeout);
    batch_answer(batch, work, NULL);
}

static const char *validate_draw(const Item *item) {
    return item->draw_sale->request ? NULL : "the draw names no sale";
}

static void load(struct batch *batch) {
    store_lock_skus(batch);
    EACH_WORK (work, batch)
        if (work->item->kind_case == ITEM__KIND_CLAIM_OFFERS)
            store_want_holders_of(batch, work->item->claim_offers->order);
    store_lock_sales(batch);
}

static const struct handler handlers[] = {
    {ITEM__KIND_PUT_ENTRY, .validate = validate_entry, .lock = lock_for_entry, .apply = put_entry},
    {ITEM__KIND_WITHDRAW_ENTRY, .lock = lock_for_withdrawal, .apply = withdraw_entry},
    {ITEM__KIND_CLAIM_OFFERS, .validate = validate_claim, .lock = lock_for_claim, .apply = claim_offers},
    {ITEM__KIND_DRAW_SALE, .validate = validate_draw, .lock = want_followed_sale, .apply = follow_sale},
    {0},
};
const struct handler_table inventory_entry_handlers = {handlers, .begin = store_begin, .load = load,
                                                       .save = store_save};

void lock_for_entry_erasure(struct batch *batch, struct work *work) {
    const holder_list found = store_want_entries_of(batch, work->item->erase_entries->buyer, 0);
    work->state = arena_copy(batch->arena, &found, sizeof found);
}

void erase_entries(struct batch *batch, const struct work *work) {
    Erasure *erasure = PB_NEW(batch->arena, Erasure);
    EACH (holder, *(const holder_list *)work->state) {
        struct entry *entry = entry_of_holder(store_stock(batch), *holder);
        erasure->entries_erased += entry && !db_has_failed(batch->db) && entry_erase(store_stock(batch), entry);
    }
    batch_answer(batch, work, erasure);
}

void want_sale_of_entries(struct batch *batch, struct work *work) {
    work->state = (Sale *)store_want_sale(batch, work->item->list_entries->sale);
}

static void add_listed(struct arena *arena, EntryList *list, const struct db_rows *row) {
    Entry *entry = PB_UNPACK(arena, Entry, db_bytes(row, "document"));
    if (entry)
        PB_ADD(arena, list, data, entry);
}

static void list_page(struct batch *batch, const Sale *sale, const ListEntries *request, EntryList *list) {
    const int64_t limit = CLAMP(request->limit, 1, PAGE_MAX_LIMIT);
    const int64_t scanned = *request->sku || request->status ? MAX_SCANNED : limit;
    struct db_rows *rows =
        db_query(batch->db, sale->drawn_at ? &sql_list_entries_by_place : &sql_list_entries_by_revision,
                 DB_INT(sale->id), DB_INT(request->cursor), DB_INT(scanned), DB_TEXT(request->sku),
                 DB_TEXT(pb_enum_name(&entry__status__descriptor, (int)request->status).text), DB_INT(limit));
    for (int64_t taken = 1; db_next(rows); taken++) {
        if (db_bool(rows, "matches"))
            add_listed(batch->arena, list, rows);
        list->next_cursor = taken == limit || db_int(rows, "seen") == scanned
                                ? id_format(batch->arena, (uint64_t)db_int(rows, "next"))
                                : "";
    }
}

void answer_entries(struct batch *batch, const struct work *work) {
    const ListEntries *request = work->item->list_entries;
    const Sale *sale = work->state;
    if (!sale) {
        batch_answer(batch, work, no_such_sale(batch->arena, request->sale));
        return;
    }
    EntryList *list = PB_NEW(batch->arena, EntryList);
    if (*request->buyer) {
        const struct holder own = holder_named(sale->id, request->buyer);
        struct db_rows *rows = db_query(batch->db, &sql_find_entries_of_buyer, DB_TEXT(request->buyer),
                                        DB_BYTES(BYTES(own.digest, sizeof own.digest)), DB_INT(sale->id));
        while (db_next(rows))
            add_listed(batch->arena, list, rows);
    } else {
        list_page(batch, sale, request, list);
    }
    batch_answer(batch, work, list);
}
