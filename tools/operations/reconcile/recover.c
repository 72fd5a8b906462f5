#include "common/domain/routing.h"
#include "common/messaging/batch.h"
#include "tools/operations/reconcile/reconciliation.h"

static bool is_open(const Order *order) {
    EACH_IN (refund, order, refunds)
        if (refund->status == REFUND__STATUS__PENDING)
            return true;
    return order->status != ORDER__STATUS__REJECTED && order->status != ORDER__STATUS__CANCELLED &&
           order->status != ORDER__STATUS__COMPLETED && order->status != ORDER__STATUS__REFUNDED;
}

static bool redrive_page(void *context, const struct record_page *page, struct error *err) {
    const struct connections *connections = context;
    EACH (from, connections->all) {
        struct batch batch = {
            .arena = page->arena, .db = from->db, .sender = from->sender, .clock_offset = page->now - clock_now()};
        EACH (each, page->all) {
            const Order *order = (*each)->order;
            if (!order || !is_open(order) || from != connection_of_order(connections, order->id))
                continue;
            const RecoverOrder *message = PB_NEW(page->arena, RecoverOrder, .order_id = order->id);
            batch_send(&batch, address_of(message, from->orders), BYTES(NULL, 0), message);
        }
        batch_save(&batch);
    }
    return connections_commit(connections, err);
}

bool recover_open_orders(struct connections *connections, struct error *err) {
    return order_records_walk(connections, INT64_MAX, redrive_page, connections, err) &&
           connections_await_messages(connections, err);
}
