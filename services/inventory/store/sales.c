/* Moves sales and entries between Postgres and the locked stock. */
#include "services/inventory/rules/sales.h"
#include "common/base/random.h"
#include "common/domain/limits.h"
#include "services/inventory/store/internal.h"
#include "services/inventory/store/sql.h"
#include <inttypes.h>

/* Small enough that orders for other SKUs, which may share a batch, do not wait long. */
enum { ENTRIES_AT_ONCE = 1000, SEED_BYTES = 32 };

METRIC(entries, BUSINESS, "orderly_entries_total", "Waitlist entries that took a status.", "status",
       &entry__status__descriptor);

#define HOLDER_VALUES(holder) DB_INT((holder).sale_id), DB_BYTES(BYTES((holder).digest, KEY_DIGEST_BYTES))

struct holder holder_from_row(const struct db_rows *row) {
    const bytes digest = db_bytes(row, "holder");
    struct holder holder = {0};
    if (digest.len == sizeof holder.digest) {
        holder.sale_id = db_int(row, "sale_id");
        memcpy(holder.digest, digest.data, digest.len);
    }
    return holder;
}

Sale *sale_from_row(struct batch *batch, const struct db_rows *row) {
    Sale *sale = PB_UNPACK(batch->arena, Sale, db_bytes(row, "document"));
    bool is_valid = sale && sale->id == db_int(row, "id") && sale->seed.len == SEED_BYTES;
    for (size_t i = 0; is_valid && i < sale->n_stock; i++)
        is_valid = sale->stock[i]->entries;
    if (!is_valid)
        db_fail(batch->db, ERROR_POISON, "the document of sale %" PRId64 " is damaged", db_int(row, "id"));
    return is_valid ? sale : NULL;
}

static const Sale *want_whole_sale(struct batch *batch, struct db_rows *row) {
    struct store *store = batch->state;
    const Sale *sale = db_next(row) ? sale_from_row(batch, row) : NULL;
    if (!sale)
        return NULL;
    LIST_ADD(batch->arena, store->whole_sales, sale);
    EACH_IN (in_sale, sale, stock)
        store_want_sku(batch, in_sale->sku);
    return sale;
}

const Sale *store_want_sale(struct batch *batch, const char *name) {
    const struct store *store = batch->state;
    EACH (sale, store->whole_sales)
        if (!(*sale)->is_deleted && strcmp((*sale)->sale, name) == 0)
            return *sale;
    return g_hash_table_add(store->wanted_sales, (char *)name)
               ? want_whole_sale(batch, db_query(batch->db, &sql_read_sale, DB_TEXT(name)))
               : NULL;
}

const Sale *store_want_sale_by_id(struct batch *batch, int64_t id) {
    return want_whole_sale(batch, db_query(batch->db, &sql_read_sale_by_id, DB_INT(id)));
}

void store_want_holder(struct batch *batch, struct holder holder, bool with_entry) {
    struct store *store = batch->state;
    if (!g_hash_table_add(store->wanted_holders, arena_copy(batch->arena, &holder, sizeof holder)))
        return;
    db_add_row(batch->db, &store->holders, HOLDER_VALUES(holder));
    if (with_entry)
        db_add_row(batch->db, &store->entrants, HOLDER_VALUES(holder));
}

/* An order that was queued before a sale's end may still take its offer. */
static bool may_matter(const SaleWindow *window, const Sku *sku, int64_t now) {
    return window == sale_of_sku(sku, now) ||
           (window->has_entries && window->ends_at && window->ends_at <= now && now - window->ends_at < HOURS(1));
}

void store_want_holders_of(struct batch *batch, const HoldStock *request) {
    const struct locked_stock *locked = store_stock(batch);
    EACH_IN (line, request, lines) {
        const struct stock *stock = stock_of_sku(locked, line->sku);
        for (size_t i = 0; stock && stock->sku->sales && i < stock->sku->sales->n_windows; i++) {
            const SaleWindow *window = stock->sku->sales->windows[i];
            if (may_matter(window, stock->sku, locked->now))
                store_want_holder(batch,
                                  holder_named(window->sale_id, sale_holder_name(request->buyer, request->shopper)),
                                  window->has_entries);
        }
    }
}

holder_list store_want_entries_of(struct batch *batch, const char *buyer, int64_t sale_id) {
    const struct holder own = holder_named(sale_id, buyer);
    holder_list found = {0};
    struct db_rows *rows = db_query(batch->db, &sql_find_entries_of_buyer, DB_TEXT(buyer),
                                    DB_BYTES(BYTES(own.digest, sizeof own.digest)), DB_INT(sale_id));
    while (db_next(rows))
        LIST_ADD(batch->arena, found, holder_from_row(rows));
    EACH (holder, found) {
        store_want_sale_by_id(batch, holder->sale_id);
        store_want_holder(batch, *holder, true);
    }
    return found;
}

/* NULL if it is damaged, or its sale is not locked. */
static struct entry *add_entry(struct batch *batch, const struct db_rows *row) {
    struct locked_stock *locked = store_stock(batch);
    const struct holder holder = holder_from_row(row);
    const struct sale *sale = sale_with_id(locked, holder.sale_id);
    if (!sale || entry_of_holder(locked, holder))
        return entry_of_holder(locked, holder);
    Entry *entry = PB_UNPACK(batch->arena, Entry, db_bytes(row, "document"));
    if (entry && entry->status >= ENTRY__STATUS__WAITING && entry->status <= ENTRY__STATUS__CLOSED &&
        entry->quantity >= 1 && entry->quantity <= MAX_ENTRY_QUANTITY && sale_find_sku(sale->sale, entry->sku))
        return stock_add_entry(locked, holder, entry);
    db_fail(batch->db, ERROR_POISON, "an entry of the sale %s is damaged", sale->sale->sale);
    return NULL;
}

static void load_holders(struct batch *batch, struct db_rows *holds, struct db_rows *entrants) {
    store_add_holds(store_stock(batch), holds);
    while (db_next(entrants))
        add_entry(batch, entrants);
}

static void check_skus_are_locked(struct batch *batch) {
    const struct store *store = batch->state;
    EACH (earlier, store->whole_sales) {
        const struct sale *sale = sale_with_id(store->locked, (*earlier)->id);
        if (sale && sale->sale->n_stock != (*earlier)->n_stock) /* the list only grows */
            db_fail(batch->db, ERROR_RACE, "a sale got another SKU while it was being locked");
    }
}

void store_lock_sales(struct batch *batch) {
    struct store *store = batch->state;
    struct locked_stock *locked = store->locked;
    struct db_columns ids = {0};
    EACH (sale, store->whole_sales)
        db_add_row(batch->db, &ids, DB_INT((*sale)->id));
    EACH (stock, locked->stocks) {
        const Sku *sku = (*stock)->sku;
        for (size_t i = 0; sku->sales && i < sku->sales->n_windows; i++)
            if (may_matter(sku->sales->windows[i], sku, locked->now) || sku->sales->windows[i]->starts_at > locked->now)
                db_add_row(batch->db, &ids, DB_INT(sku->sales->windows[i]->sale_id));
    }
    EACH (hold, locked->holds) {
        if ((*hold)->holder.sale_id && (*hold)->state == HOLD_HELD) {
            db_add_row(batch->db, &ids, DB_INT((*hold)->holder.sale_id));
            store_want_holder(batch, (*hold)->holder, true);
        }
    }
    if (!ids.rows)
        return;
    struct db_rows *sales = db_query_columns(batch->db, &sql_lock_sales, &ids);
    struct db_rows *holds = db_query_columns(batch->db, &sql_load_holds_of_holders, &store->holders);
    struct db_rows *entrants = db_query_columns(batch->db, &sql_load_entries, &store->entrants);
    for (Sale *sale = NULL; db_next(sales) && (sale = sale_from_row(batch, sales));)
        sale_catch_up(locked, stock_add_sale(locked, sale));
    load_holders(batch, holds, entrants);
    check_skus_are_locked(batch);
    if (db_has_failed(batch->db)) /* so that no rule meets a sale without its SKUs */
        locked->sales.count = 0;
}

struct sale *store_add_sale(struct batch *batch, const char *name) {
    struct db_rows *added = db_query(batch->db, &sql_add_sale, DB_TEXT(name));
    const bytes seed = BYTES(arena_alloc(batch->arena, SEED_BYTES), SEED_BYTES);
    random_fill(seed.data, seed.len);
    return stock_add_sale(store_stock(batch), PB_NEW(batch->arena, Sale, .sale = name, .seed = seed,
                                                     .id = db_next(added) ? db_int(added, "id") : 0));
}

static void save_entries(struct batch *batch) {
    struct db_columns rows = {0};
    EACH (each, store_stock(batch)->entries) {
        struct entry *entry = *each;
        const Entry *it = entry->entry;
        if (!entry->changed)
            continue;
        db_add_row(batch->db, &rows, HOLDER_VALUES(entry->holder), DB_INT(it->revision), DB_INT(it->place),
                   DB_INT(it->quantity), DB_TIME(it->status == ENTRY__STATUS__OFFERED ? it->lapses_at : 0),
                   DB_TEXT(pb_enum_name(&entry__status__descriptor, (int)it->status).text), DB_TEXT(it->sku),
                   DB_TEXT(*it->person ? it->buyer : NULL), DB_BYTES(pb_pack(batch->arena, it)));
        if (it->status != entry->stored_status)
            batch_count(batch, &entries, it->status);
        const bool is_offer = it->status == ENTRY__STATUS__OFFERED;
        if (it->status != entry->stored_status && (is_offer || it->status == ENTRY__STATUS__LAPSED))
            store_publish(batch,
                          PB_NEW(batch->arena, StockEvent, .type = is_offer ? "entry.offered" : "entry.lapsed",
                                 .sku = it->sku, .sale = entry->sale->sale->sale, .buyer = it->buyer,
                                 .quantity = it->quantity, .offer_expires_at = is_offer ? it->offer_expires_at : 0),
                          entry->holder.sale_id, it->revision);
        entry->changed = false;
        entry->stored_status = it->status;
    }
    db_query_columns(batch->db, &sql_save_entries, &rows);
}

void store_shorten_offers(struct batch *batch, const Sale *sale) {
    GString *skus = arena_string(batch->arena);
    EACH_IN (name, sale, skus)
        g_string_append_printf(skus, "%s%s", skus->len ? "," : "", name);
    db_query(batch->db, &sql_end_offers, DB_INT(sale->id), DB_TIME(sale->ends_at), DB_TEXT(skus->str));
}

void store_lapse_offers(struct batch *batch, struct sale *sale) {
    struct locked_stock *locked = store_stock(batch);
    struct db_rows *rows =
        db_query(batch->db, &sql_load_offers, DB_INT(sale->sale->id), DB_INT(ENTRIES_AT_ONCE), DB_TIME(locked->now));
    sale->sale->next_lapse_at = 0;
    sale->changed = true;
    for (size_t seen = 1; db_next(rows); seen++) {
        const int64_t lapses_at = db_time(rows, "lapses_at");
        if (lapses_at > locked->now || seen == ENTRIES_AT_ONCE) {
            sale->sale->next_lapse_at =
                MIN(lapses_at, sale->sale->next_lapse_at ? sale->sale->next_lapse_at : INT64_MAX);
            return;
        }
        struct entry *offer = add_entry(batch, rows);
        if (offer)
            entry_lapse(locked, offer);
    }
}

static void make_offers(struct batch *batch, const Sale *sale) {
    struct locked_stock *locked = store_stock(batch);
    struct db_columns queues = {0}, holders = {0};
    int64_t units = 0;
    EACH_IN (in_sale, sale, stock) {
        const int64_t most = sale_offerable_units(locked, sale, in_sale);
        for (int64_t quantity = 1; quantity <= MIN(most, (int64_t)in_sale->n_waiting_by_quantity); quantity++)
            if (in_sale->waiting_by_quantity[quantity - 1])
                db_add_row(batch->db, &queues, DB_TEXT(in_sale->sku), DB_INT(quantity));
        units += most;
    }
    const int64_t allowed = sale_offers_allowed(locked, sale, MIN(units, ENTRIES_AT_ONCE));
    if (!allowed)
        return;
    LIST(struct entry *) front = {0};
    struct db_rows *rows =
        db_query_columns(batch->db, &sql_load_next_entries, &queues, DB_INT(sale->id), DB_INT(allowed));
    for (struct entry *entry = NULL; db_next(rows) && (entry = add_entry(batch, rows));) {
        LIST_ADD(batch->arena, front, entry);
        db_add_row(batch->db, &holders, HOLDER_VALUES(entry->holder));
    }
    store_add_holds(locked, db_query_columns(batch->db, &sql_load_holds_of_holders, &holders));
    EACH (entry, front)
        if (!db_has_failed(batch->db))
            entry_offer(locked, *entry);
}

void store_save_sales(struct batch *batch) {
    const struct locked_stock *locked = store_stock(batch);
    save_entries(batch); /* the front of the waitlist is read from the table */
    EACH (sale, locked->sales)
        make_offers(batch, (*sale)->sale);
    save_entries(batch);
    EACH (stored, locked->sales) {
        const Sale *sale = (*stored)->sale;
        sale_plan(locked, *stored);
        if (!(*stored)->changed)
            continue;
        db_query(batch->db, &sql_save_sale, DB_INT(sale->id), DB_TEXT(sale->is_deleted ? NULL : sale->sale),
                 DB_TIME(sale->due_at), DB_TIME(sale->is_deleted ? 1 : sale->ends_at),
                 DB_BYTES(pb_pack(batch->arena, sale)));
        batch_announce(batch, PB_NEW(batch->arena, Announcement, .kind = ANNOUNCEMENT__KIND__SALE,
                                     .id = sale_key(sale->sale), .version = sale->version));
    }
}
