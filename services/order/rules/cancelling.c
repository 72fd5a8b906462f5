#include "services/order/rules/rules.h"

void order_become_cancelled(struct decision *decision, enum trigger trigger) {
    Order *order = decision->order;
    const Cancellation *asked = order->cancellation;
    order->cancel_reason = asked->reason;
    order->cancellation = NULL;
    order->live_payment_id = "";
    if (!decision->cause.actor) { /* the history names who asked, though a provider or a timer has the last word */
        decision->cause.actor = *asked->actor ? asked->actor : NULL;
        decision->cause.reason = asked->explanation;
    }
    decision_change_status(decision, trigger);
    SettleStock *release = decision_settle_stock(decision, false);
    if (asked->reason != CANCELLATION__REASON__TIMEOUT) /* somebody is there, and may order again at once */
        decision->not_to_overtake = release;
}

static void ask_to_cancel(struct decision *decision, Cancellation__Reason reason) {
    const char *explanation = decision->cause.reason;
    if (!explanation || !*explanation)
        explanation = arena_text(decision->arena, pb_enum_name(&cancellation__reason__descriptor, (int)reason).text);
    decision->order->cancellation =
        PB_NEW(decision->arena, Cancellation, .reason = reason, .actor = decision->cause.actor,
               .explanation = explanation, .give_up_at = decision->now + decision->policy->close_grace);
    decision->order->cancel_requested_at = decision->now;
    order_close_attempts(decision);
}

static Problem *refuse_to_cancel(const struct decision *decision, Cancellation__Reason reason) {
    Problem *problem = decision_forbids(decision, "cancelled");
    if (reason == CANCELLATION__REASON__OPERATOR && decision->order->status != ORDER__STATUS__REFUNDED)
        problem->detail = arena_printf(
            decision->arena, "%s Refund it instead, with restock to put its units back on sale.", problem->detail);
    return problem;
}

Problem *order_cancel(struct decision *decision, Cancellation__Reason reason, bool force) {
    const Order *order = decision->order;
    if (order->status == ORDER__STATUS__CANCELLED)
        return NULL;
    if (!decision_allows(decision, ON_CANCEL))
        return refuse_to_cancel(decision, reason);
    const bool was_asked = order->cancellation;
    if (!was_asked)
        ask_to_cancel(decision, reason);
    if (order->status != ORDER__STATUS__PAYING) {
        order_become_cancelled(decision, ON_CANCEL);
    } else if (force || !order_can_be_paid_now(order)) {
        order_become_cancelled(decision, ON_GIVE_UP);
    } else if (!was_asked) { /* money may be on its way, and only the provider knows */
        decision_change_status(decision, ON_CANCEL);
        order_set_timer(decision);
    }
    return NULL;
}
