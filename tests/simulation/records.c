#include "tests/simulation/records.h"

#include "common/domain/routing.h"
#include "common/messaging/dead_letter.h"
#include "proto/events.pb-c.h"
#include "tests/simulation/broker.h"
#include "tests/simulation/clients.h"
#include "tests/simulation/damage.h"
#include "tests/simulation/promises.h"
#include "tests/simulation/waitlist.h"

/* A replica that a gateway has not heard for longer than this may be about to be taken for dead. */
enum { HEARD_LATELY_MS = 1000 };

struct records records;

static GHashTable *by_name; /* orders, SKUs and events: their names cannot be confused */

/* What one commit has changed. */
struct commit {
    const char *database;
    GHashTable *orders_before; /* by record; NULL for a new one */
    LIST(struct order_record *) orders;
    bool has_changed_stock;
};

static void *find(const char *name) {
    return by_name ? g_hash_table_lookup(by_name, name) : NULL;
}

static void *add(const char *name, void *record) {
    by_name = by_name ? by_name : arena_table_by_text(&world.arena);
    g_hash_table_insert(by_name, (char *)name, record);
    return record;
}

struct order_record *order_record(uint64_t id) {
    g_autofree char *name = g_strdup_printf("%" PRIu64, id);
    return find(name);
}

struct sku_record *sku_record(const char *sku) {
    return find(sku);
}

struct event_record *event_record(const char *id) {
    return find(id);
}

static const char *kept_text(const json_t *row, const char *column) {
    return TEXT("%s", TEXT_AT(row, column));
}

static bytes bytes_at(const json_t *row, const char *column) {
    const char *hex = TEXT_AT(row, column) + strlen("\\x");
    const bytes data = BYTES(arena_alloc(&world.arena, strlen(hex) / 2 + 1), strlen(hex) / 2);
    hex_decode(data.data, data.len, hex);
    return data;
}

static struct version version_now(int64_t number) {
    struct version version = {number, world.now};
    for (size_t slot = 0; slot < replica_count; slot++)
        version.heard_by |= (unsigned)(world.now - running->service.bus->heard_at[slot] <= HEARD_LATELY_MS) << slot;
    return version;
}

static void take_order(struct commit *commit, const json_t *row) {
    Order *order = PB_UNPACK(&world.arena, Order, bytes_at(row, "document"));
    struct order_record *record = order_record(order->id);
    if (!record) {
        record = ARENA_NEW(&world.arena, struct order_record, .id = ID_TEXT(order->id), .status = "",
                           .key = TEXT("%s %s", order->buyer, TEXT_AT(row, "key_digest")));
        LIST_ADD(&world.arena, records.orders, add(record->id, record));
    }
    note("%s commits order %s in %s as %s, version %" PRId64, running->name, record->id, commit->database,
         TEXT_AT(row, "status"), INT_AT(row, "version"));
    if (!g_hash_table_contains(commit->orders_before, record)) {
        g_hash_table_insert(commit->orders_before, record, (void *)record->order);
        LIST_ADD(&world.arena, commit->orders, record);
    }
    check_status_change(record, TEXT_AT(row, "status"));
    record->unrecorded_changes += *record->status && !same(record->status, TEXT_AT(row, "status"));
    record->status = kept_text(row, "status");
    record->order = order;
    LIST_ADD(&world.arena, record->versions, version_now(INT_AT(row, "version")));
    commit->has_changed_stock = true;
}

static void take_pruned_order(G_GNUC_UNUSED struct commit *commit, const json_t *row) {
    struct order_record *record = order_record((uint64_t)INT_AT(row, "id"));
    note("%s prunes order %s", running->name, record->id);
    REQUIRE(record->id, same(record->status, "rejected"), "an order that was not rejected is gone");
    record->is_pruned = true;
}

static void take_history(G_GNUC_UNUSED struct commit *commit, const json_t *row) {
    struct order_record *record = order_record((uint64_t)INT_AT(row, "order_id"));
    REQUIRE(record->id, *TEXT_AT(row, "source") && *TEXT_AT(row, "reason"), "P6: a row of the history has no cause");
    record->unrecorded_changes--;
}

static const Orderly__Events__V1__EventBatch *unpack_events(bytes packed) {
    return pb_unpack(&world.arena, &orderly__events__v1__event_batch__descriptor, packed);
}

static void take_events(struct commit *commit, const json_t *row) {
    const Orderly__Events__V1__EventBatch *batch = unpack_events(bytes_at(row, "body"));
    EACH_IN (event, batch, events) {
        REQUIRE(ID_TEXT(event->order_id), !event_record(event->id), "two events have the id %s", event->id);
        struct order_record *order = order_record(event->order_id);
        struct event_record *record =
            ARENA_NEW(&world.arena, struct event_record, event->id, world.now, event->order_id, commit->database,
                      .is_read = !order, .is_published = !order);
        LIST_ADD(&world.arena, records.events, add(event->id, record));
        if (order) {
            record->previous = order->last_event;
            order->last_event = record;
            order->paid_events += same(event->type, "order.paid");
        }
    }
}

void records_note_published(bytes events) {
    const Orderly__Events__V1__EventBatch *batch = unpack_events(events);
    EACH_IN (event, batch, events) {
        REQUIRE(ID_TEXT(event->order_id), event_record(event->id), "event %s is published but not committed",
                event->id);
        event_record(event->id)->is_published = true;
    }
}

static struct sku_record *sku_of_row(const json_t *row) {
    if (!sku_record(TEXT_AT(row, "sku"))) {
        struct sku_record *record = ARENA_NEW(&world.arena, struct sku_record, .sku = kept_text(row, "sku"),
                                              .holds = arena_table_by_id(&world.arena));
        LIST_ADD(&world.arena, records.skus, add(record->sku, record));
    }
    return sku_record(TEXT_AT(row, "sku"));
}

static void take_sku(struct commit *commit, const json_t *row) {
    struct sku_record *record = sku_of_row(row);
    const struct version *last = record->versions.count ? &record->versions.at[record->versions.count - 1] : NULL;
    if (INT_AT(row, "version") <= (last ? last->number : 0)) /* its last statement raises the version */
        return;
    record->available = INT_AT(row, "available");
    record->reserved = INT_AT(row, "reserved");
    record->sold = INT_AT(row, "sold");
    record->gone = INT_AT(row, "gone");
    record->shortfall = INT_AT(row, "shortfall");
    record->limit_per_buyer = INT_AT(row, "limit_per_buyer");
    record->one_unpaid_order = json_is_true(json_object_get(row, "one_unpaid_order"));
    record->paused = json_is_true(json_object_get(row, "paused"));
    struct version version = version_now(INT_AT(row, "version"));
    version.price = INT_AT(row, "price");
    version.available = record->available;
    note("%s commits %s at price %" PRId64 ", with %" PRId64 " available", running->name, record->sku, version.price,
         version.available);
    if (!last || last->price != version.price)
        check_price_change(record, last ? last->price : 0, version.price);
    LIST_ADD(&world.arena, record->versions, version);
    commit->has_changed_stock = true;
}

static void take_hold(struct commit *commit, const json_t *row) {
    const char *state = TEXT_AT(row, "state");
    const int64_t units = INT_AT(row, "quantity") - INT_AT(row, "restocked");
    note("%s commits %" PRId64 " of %s as %s for order %" PRId64, running->name, units, TEXT_AT(row, "sku"), state,
         INT_AT(row, "order_id"));
    if (same(state, "released") && !sku_record(TEXT_AT(row, "sku"))) /* a tombstone, for a SKU that does not exist */
        return;
    if (same(state, "held") && !g_hash_table_contains(sku_of_row(row)->holds, ID_KEY(INT_AT(row, "order_id"))))
        waitlist_take_hold(kept_text(row, "sku"), kept_text(row, "buyer"), (uint64_t)INT_AT(row, "order_id"), units);
    g_hash_table_insert(
        sku_of_row(row)->holds, ID_KEY(INT_AT(row, "order_id")),
        ARENA_NEW(&world.arena, struct hold_record, same(state, "held") ? units : 0, same(state, "sold") ? units : 0));
    commit->has_changed_stock = true;
}

static void take_sale(G_GNUC_UNUSED struct commit *commit, const json_t *row) {
    waitlist_take_sale(PB_UNPACK(&world.arena, Sale, bytes_at(row, "document")));
}

static void take_entry(struct commit *commit, const json_t *row) {
    waitlist_take_entry(INT_AT(row, "sale_id"), PB_UNPACK(&world.arena, Entry, bytes_at(row, "document")));
    commit->has_changed_stock = true;
}

static void take_adjustment(G_GNUC_UNUSED struct commit *commit, const json_t *row) {
    sku_of_row(row)->stocked += INT_AT(row, "delta");
    check_write_is_in_time(TEXT_AT(row, "sku"), g_ascii_strtoll(TEXT_AT(row, "reason"), NULL, 10));
}

static void take_exception(G_GNUC_UNUSED struct commit *commit, const json_t *row) {
    note("operators are told of %s for order %" PRId64, TEXT_AT(row, "kind"), INT_AT(row, "order_id"));
    LIST_ADD(&world.arena, records.queued, kept_text(row, *TEXT_AT(row, "refund_id") ? "refund_id" : "reference"));
}

static void take_dead_letter(struct commit *commit, const json_t *row) {
    const Item *item = dead_letter_item(&world.arena, &(struct dead_letter){.body = bytes_at(row, "body")});
    const uint64_t id = item ? item_order_id(item) : 0;
    note("%s has a dead letter about order %" PRIu64 ": %s", commit->database, id, TEXT_AT(row, "reason"));
    REQUIRE(ID_TEXT(id), damage_explains_dead_letter(item), "P7: a sound %s became a dead letter: %s",
            item ? pb_type_name(pb_chosen(item)) : "message", TEXT_AT(row, "reason"));
}

static const struct {
    const char *table, *operations;
    void (*take)(struct commit *commit, const json_t *row);
} watched[] = {
    {"orders", "INSERT UPDATE", take_order},
    {"orders", "DELETE", take_pruned_order},
    {"history", "INSERT", take_history},
    {"event", "INSERT", take_events},
    {"sku", "UPDATE", take_sku},
    {"hold", "INSERT UPDATE", take_hold},
    {"sale", "UPDATE", take_sale},
    {"entry", "INSERT UPDATE", take_entry},
    {"ledger", "INSERT", take_adjustment},
    {"exception", "INSERT", take_exception},
    {"dead_letter", "INSERT", take_dead_letter},
};

void records_take_commit(const char *database, json_t **rows, size_t count) {
    g_autoptr(GHashTable) orders_before = g_hash_table_new(NULL, NULL);
    struct commit commit = {database, orders_before};
    for (size_t i = 0; i < count; json_decref(rows[i++]))
        for (size_t kind = 0; kind < G_N_ELEMENTS(watched); kind++)
            if (same(watched[kind].table, TEXT_AT(rows[i], "table")) &&
                strstr(watched[kind].operations, TEXT_AT(rows[i], "operation")))
                watched[kind].take(&commit, json_object_get(rows[i], "row"));
    EACH (record, commit.orders) {
        const Order *before = g_hash_table_lookup(orders_before, *record);
        check_order(*record, before);
        check_order_against_requests(*record, before);
    }
    if (commit.has_changed_stock) {
        check_stock();
        waitlist_check_commit();
    }
}
