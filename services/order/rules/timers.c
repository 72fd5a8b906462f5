/* A timer only wakes an order. What is due is read from the order, so a stale or repeated timer does nothing. */
#include "services/order/rules/rules.h"

/* 0 if the status has no deadline. */
static int64_t deadline_of(const Order *order) {
    switch (order->status) {
    case ORDER__STATUS__PENDING_PAYMENT:
    case ORDER__STATUS__PAYING:
        return order->cancellation ? order->cancellation->give_up_at : order->expires_at;
    case ORDER__STATUS__PAID: /* these two have one only if every unit was cancelled */
    case ORDER__STATUS__SHIPPING:
    case ORDER__STATUS__SHIPPED:
        return order->completes_at;
    default:
        return 0;
    }
}

void order_set_timer(struct decision *decision) {
    if (deadline_of(decision->order))
        decision_set_timer(decision, deadline_of(decision->order));
}

void order_catch_up(struct decision *decision) {
    const Order *order = decision->order;
    if (!deadline_of(order) || decision->now < deadline_of(order))
        return;
    decision->cause = (struct cause){.source = "timer"};
    if (order->paid_at)
        decision_change_status(decision, order->status == ORDER__STATUS__SHIPPED ? ON_COMPLETE : ON_ALL_CANCELLED);
    else if (order->cancellation)
        order_become_cancelled(decision, ON_GIVE_UP);
    else
        order_cancel(decision, CANCELLATION__REASON__TIMEOUT, false);
}

void order_timer_due(struct decision *decision, int64_t due_at) {
    const int64_t deadline = deadline_of(decision->order);
    if (decision->now < deadline && deadline <= due_at) /* the timeout database's clock is ahead of ours */
        decision_set_timer(decision, due_at + (deadline - decision->now));
    else
        order_catch_up(decision);
}
