#include "services/order/rules/rules.h"

#include <string.h>

bool order_is_visible_to(const Order *order, const char *buyer) {
    return order && (!*buyer || (strcmp(order->buyer, buyer) == 0 && status_is_accepted(order->status)));
}

Problem *no_such_order(struct arena *arena) {
    return PROBLEM(arena, NOT_FOUND, "There is no such order.");
}

/* Only staff's remedies reach an order that was never accepted. */
bool order_is_open_to(const Order *order, const ChangeOrder *change) {
    const bool is_remedy = change->change_case == CHANGE_ORDER__CHANGE_RECHECK ||
                           change->change_case == CHANGE_ORDER__CHANGE_REDRIVE ||
                           (change->change_case == CHANGE_ORDER__CHANGE_CANCEL && change->cancel->force);
    return order_is_visible_to(order, change->buyer) && (is_remedy || status_is_accepted(order->status));
}
