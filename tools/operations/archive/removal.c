/* Removes from the databases what is safe in a file.
 *
 * An order goes first, then its money, then its holds. A run that ends in between leaves rows without an order, which
 * the horizon excuses to `orderly reconcile`, and which the next run finds. */
#include "tools/operations/archive/archive.h"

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

static bool purge_batch(struct archive *archive, removal_list batch, struct error *err) {
    struct connections *connections = &archive->connections;
    GHashTable *staying = arena_table_by_id(&connections->page);
    if (!orders_purge(&connections->orders, batch, staying, err))
        return false;
    batch = without(connections, batch, staying);

    id_list ids = {0};
    EACH (removal, batch) {
        archive->removed += removal->version > 0;
        LIST_ADD(&connections->page, ids, removal->order_id);
    }
    /* Money that has come since the page was read is in no file, so it stays, for `orderly reconcile` to report. */
    batch = without(connections, batch, payment_purge(connections->payment->db, ids, archive->cutoff));
    if (!connection_commit(connections->payment, err))
        return false;

    purged_order_list orders = {0};
    EACH (removal, batch)
        LIST_ADD(&connections->page, orders, (struct purged_order){removal->order_id, removal->sellers});
    inventory_purge(connections->inventory->db, orders);
    return connection_commit(connections->inventory, err);
}

bool archive_purge(struct archive *archive, struct error *err) {
    const removal_list all = archive->removals;
    payment_raise_archive_horizon(archive->connections.payment->db, archive->cutoff);
    if (!connection_commit(archive->connections.payment, err))
        return false;
    for (size_t first = 0; first < all.count; first += ORDERS_PER_BATCH) {
        const int64_t began = clock_monotonic();
        if (!purge_batch(archive, (removal_list){all.at + first, MIN(ORDERS_PER_BATCH, all.count - first)}, err))
            return false;
        arena_drop(&archive->connections.page);
        g_usleep((clock_monotonic() - began) * G_TIME_SPAN_MILLISECOND); /* leaves half the time to the shop */
    }
    return true;
}
