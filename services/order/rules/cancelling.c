#include "services/order/rules/rules.h"

void order_become_cancelled(struct step *step, enum trigger trigger) {
    Order *order = step->order;
    const Cancellation *asked = order->cancellation;
    order->cancel_reason = asked->reason;
    order->cancellation = NULL;
    order->live_payment_id = "";
    if (!step->cause.actor) { /* the history names who asked, though a provider or a timer has the last word */
        step->cause.actor = *asked->actor ? asked->actor : NULL;
        step->cause.reason = asked->explanation;
    }
    step_move(step, trigger);
    SettleStock *release = step_settle_stock(step, false);
    if (asked->reason != CANCELLATION__REASON__TIMEOUT) /* somebody is there, and may order again at once */
        step->not_to_overtake = release;
}

static void ask_to_cancel(struct step *step, Cancellation__Reason reason) {
    const char *explanation = step->cause.reason;
    if (!explanation || !*explanation)
        explanation = arena_text(step->arena, pb_enum_name(&cancellation__reason__descriptor, (int)reason).text);
    step->order->cancellation = PB_NEW(step->arena, Cancellation, .reason = reason, .actor = step->cause.actor,
                                       .explanation = explanation, .give_up_at = step->now + step->policy->close_grace);
    step->order->cancel_requested_at = step->now;
    order_close_attempts(step);
}

static Problem *refuse_to_cancel(const struct step *step, Cancellation__Reason reason) {
    Problem *problem = step_forbids(step, "cancelled");
    if (reason == CANCELLATION__REASON__OPERATOR && step->order->status != ORDER__STATUS__REFUNDED)
        problem->detail = arena_printf(step->arena, "%s Refund it instead, with restock to put its units back on sale.",
                                       problem->detail);
    return problem;
}

Problem *order_cancel(struct step *step, Cancellation__Reason reason, bool force) {
    const Order *order = step->order;
    if (order->status == ORDER__STATUS__CANCELLED)
        return NULL;
    if (!step_allows(step, ON_CANCEL))
        return refuse_to_cancel(step, reason);
    const bool was_asked = order->cancellation;
    if (!was_asked)
        ask_to_cancel(step, reason);
    if (order->status != ORDER__STATUS__PAYING) {
        order_become_cancelled(step, ON_CANCEL);
    } else if (force) {
        order_become_cancelled(step, ON_GIVE_UP);
    } else if (!was_asked) { /* money may be on its way, and only the provider knows */
        step_move(step, ON_CANCEL);
        order_set_timer(step);
    }
    return NULL;
}
