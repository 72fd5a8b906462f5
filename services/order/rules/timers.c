/* A timer only wakes an order. What is due is read from the order, so a stale or repeated timer does nothing. */
#include "common/domain/limits.h"
#include "services/order/rules/rules.h"

/* The time of a turn at the provider is an estimate, so an order that waits for one has a margin. */
static int64_t expiry_of(const Order *order) {
    const Payment *first = order->n_payments ? order->payments[0] : NULL;
    const bool is_waiting = first && first->expected_at;
    return MAX(order->expires_at, is_waiting ? first->created_at + 2 * first->time_added + SECONDS(10) : 0);
}

/* 0 if the status has no deadline. */
static int64_t deadline_of(const Order *order) {
    switch (order->status) {
    case ORDER__STATUS__PENDING_PAYMENT:
    case ORDER__STATUS__PAYING:
        return order->cancellation ? order->cancellation->give_up_at : expiry_of(order);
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

Problem *order_extend(struct decision *decision, int64_t expires_at) {
    Order *order = decision->order;
    if (!decision_allows(decision, ON_PAY) || order->cancellation)
        return decision_forbids(decision, order->cancellation ? "extended while it is being cancelled" : "extended");
    if (expires_at < order->expires_at || expires_at > decision->now + MAX_PAY_WINDOW)
        return problem_in_field(decision->arena, "expires_at", "must be from %s to 30 days from now",
                                time_format(order->expires_at).text);
    if (expires_at == order->expires_at)
        return NULL;
    order->expires_at = expires_at;
    decision_touch(decision);
    decision_emit(decision, "order.extended");
    order_set_timer(decision);
    return NULL;
}
