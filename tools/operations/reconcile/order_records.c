/* Reads all databases by order id, a page at a time, with no snapshot that could hold up a sale. */
#include "tools/operations/reconcile/connections.h"

#include "common/domain/ids.h"

enum { PAGE_ROWS = 2000, PAGE_BYTES = 4 << 20 };

static struct order_record *record_of(struct record_page *page, uint64_t order_id) {
    struct order_record *record = g_hash_table_lookup(page->by_id, ID_KEY(order_id));
    if (!record) {
        record = ARENA_NEW(page->arena, struct order_record, order_id);
        g_hash_table_insert(page->by_id, ID_KEY(order_id), record);
        LIST_ADD(page->arena, page->all, record);
    }
    return record;
}

bool order_records_read(struct connections *connections, range_list ids, struct record_page *page, struct error *err) {
    stored_order_list orders = {0};
    if (!orders_export(&connections->orders, ids, &orders, err))
        return false;
    const money_list all_money = payment_export(connections->payment->db, ids);
    /* After the orders: it rises before any of them goes. */
    const int64_t horizon = payment_archive_horizon(connections->payment->db);
    const hold_list holds = inventory_export(connections->inventory->db, ids);
    if (!connections_commit(connections, err))
        return false;

    struct arena *arena = &connections->page;
    *page = (struct record_page){arena, arena_table_by_id(arena), .orders = (int64_t)orders.count,
                                 .now = connections->orders.now};
    EACH (stored, orders) {
        struct order_record *record = record_of(page, stored->id);
        record->order = stored->order;
        record->is_damaged = !stored->order;
        record->changed_at = stored->changed_at;
    }
    EACH (money, all_money) {
        struct order_record *record = record_of(page, money->about.order_id);
        money_list *list = *money->about.refund_id ? &record->refunds : &record->charges;
        LIST_ADD(arena, *list, *money);
    }
    EACH (hold, holds) {
        struct order_record *record = record_of(page, hold->order_id);
        LIST_ADD(arena, record->holds, *hold);
    }
    EACH (record, page->all)
        (*record)->archived_before = (*record)->order_id < order_id_make(horizon, 0, 0) ? horizon : 0;
    return true;
}

static struct extent measure(const struct connections *connections, const struct connection *one, int64_t after) {
    if (one->orders)
        return orders_measure(one->db, after, PAGE_ROWS, PAGE_BYTES);
    return (one == connections->payment ? payment_measure : inventory_measure)(one->db, after, PAGE_ROWS);
}

/* The page ends where the first database has given its fill. */
static bool measure_all(const struct connections *connections, int64_t after, struct extent *extent,
                        struct error *err) {
    *extent = (struct extent){0};
    EACH (connection, connections->all) {
        const struct extent own = measure(connections, connection, after);
        if (!connection_commit(connection, err))
            return false;
        if (own.page_end && (!extent->page_end || own.page_end < extent->page_end))
            extent->page_end = own.page_end;
        extent->newest = MAX(extent->newest, own.newest);
    }
    return true;
}

bool order_records_walk(struct connections *connections, int64_t last, page_visitor *visit, void *context,
                        struct error *err) {
    struct extent extent;
    for (int64_t after = 0; after < last; after = extent.page_end) {
        if (!measure_all(connections, after, &extent, err))
            return false;
        if (!extent.page_end)
            break;
        if (after == 0) /* later orders are left to the next run, or a sale could outrun this one */
            last = MIN(last, extent.newest);
        const range_list ids = {&(struct id_range){after + 1, MIN(extent.page_end, last)}, 1};
        struct record_page page;
        if (!order_records_read(connections, ids, &page, err) || !visit(context, &page, err))
            return false;
        arena_drop(&connections->page);
    }
    return true;
}
