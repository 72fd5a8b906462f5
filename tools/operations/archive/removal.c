#include "tools/operations/archive/removal.h"

enum { ORDERS_PER_BATCH = 500 };

struct removal removal_of(struct arena *arena, const struct order_record *record) {
    const Order *order = record->order;
    struct removal removal = {record->order_id, order ? order->version : 0};
    if (!order)
        return removal;
    EACH_IN (payment, order, payments)
        if (*payment->reference)
            LIST_ADD(arena, removal.references, arena_text(arena, payment->reference));
    EACH_IN (line, order, lines)
        if (*line->seller)
            LIST_ADD(arena, removal.sellers, arena_text(arena, line->seller));
    return removal;
}

static removal_list without(struct connections *connections, removal_list batch, GHashTable *ids) {
    removal_list rest = {0};
    EACH (removal, batch)
        if (!g_hash_table_contains(ids, ID_KEY(removal->order_id)))
            LIST_ADD(&connections->page, rest, *removal);
    return rest;
}

/* This function and the next take out of the batch what must stay. */
static bool remove_orders(struct connections *connections, removal_list *batch, int64_t *removed, struct error *err) {
    GHashTable *staying = arena_table_by_id(&connections->page);
    if (!orders_purge(&connections->orders, *batch, staying, err))
        return false;
    *batch = without(connections, *batch, staying);
    EACH (removal, *batch)
        *removed += removal->version > 0;
    return true;
}

/* Money that has come since the page was read is in no file, so it stays, for `orderly reconcile` to report. */
static bool remove_money(struct connections *connections, removal_list *batch, int64_t cutoff, struct error *err) {
    id_list ids = {0};
    EACH (removal, *batch)
        LIST_ADD(&connections->page, ids, removal->order_id);
    *batch = without(connections, *batch, payment_purge(connections->payment->db, ids, cutoff));
    return connection_commit(connections->payment, err);
}

static bool remove_holds(struct connections *connections, removal_list batch, struct error *err) {
    purged_order_list orders = {0};
    EACH (removal, batch)
        LIST_ADD(&connections->page, orders, (struct purged_order){removal->order_id, removal->sellers});
    inventory_purge(connections->inventory->db, orders);
    return connection_commit(connections->inventory, err);
}

bool removals_apply(struct connections *connections, removal_list removals, int64_t cutoff, int64_t *removed,
                    struct error *err) {
    payment_raise_archive_horizon(connections->payment->db, cutoff);
    if (!connection_commit(connections->payment, err))
        return false;
    for (size_t first = 0; first < removals.count; first += ORDERS_PER_BATCH) {
        const int64_t began = clock_monotonic();
        removal_list batch = {removals.at + first, MIN(ORDERS_PER_BATCH, removals.count - first)};
        if (!remove_orders(connections, &batch, removed, err) || !remove_money(connections, &batch, cutoff, err) ||
            !remove_holds(connections, batch, err))
            return false;
        arena_drop(&connections->page);
        g_usleep((clock_monotonic() - began) * G_TIME_SPAN_MILLISECOND); /* leaves half the time to the shop */
    }
    return true;
}
