#include "services/order/store/orders.h"

#include <inttypes.h>

Order *order_from_row(struct db *db, struct arena *arena, const struct db_rows *row) {
    Order *order = PB_UNPACK(arena, Order, db_bytes(row, "document"));
    const Order__Status status = pb_enum_value(&order__status__descriptor, db_text(row, "status"));
    if (!order || !order->n_lines || (status == ORDER__STATUS__RESERVING && !order->reservation)) {
        db_fail(db, ERROR_POISON, "the document of order %" PRId64 " is damaged", db_int(row, "id"));
        return NULL;
    }
    order->status = status;
    order->version = db_int(row, "version");
    return order;
}
