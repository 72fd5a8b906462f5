#include "services/order/store/orders.h"
#include "services/order/rules/rules.h"

#include <inttypes.h>

Order *order_decode(struct arena *arena, const struct db_rows *row) {
    Order *order = PB_UNPACK(arena, Order, db_bytes(row, "document"));
    if (!order || !order->n_lines)
        return NULL;
    order->status = pb_enum_value(&order__status__descriptor, db_text(row, "status"));
    order->version = db_int(row, "version");
    order_bring_up_to_date(arena, order);
    return order;
}

Order *order_from_row(struct db *db, struct arena *arena, const struct db_rows *row) {
    Order *order = order_decode(arena, row);
    if (order && (order->status != ORDER__STATUS__RESERVING || order->reservation))
        return order;
    db_fail(db, ERROR_POISON, "the document of order %" PRId64 " is damaged", db_int(row, "id"));
    return NULL;
}
