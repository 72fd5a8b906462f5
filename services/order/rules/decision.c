#include "services/order/rules/step.h"

/* An order must fit a NATS message, with room to spare. */
enum { MAX_ORDER_BYTES = 384 * 1024 };

static struct transition transition_on(const struct step *step, enum trigger trigger) {
    return transition_of(step->order->status, trigger, step->order->status_before_refunding);
}

bool step_allows(const struct step *step, enum trigger trigger) {
    return transition_on(step, trigger).next != ORDER__STATUS__NO_STATUS;
}

void step_touch(struct step *step) {
    if (!step->changed)
        step->order->version++;
    step->changed = true;
}

void step_move(struct step *step, enum trigger trigger) {
    const struct transition transition = transition_on(step, trigger);
    Order *order = step->order;
    g_assert(transition.next != ORDER__STATUS__NO_STATUS);
    step_touch(step);
    if (transition.next == order->status)
        return;
    if (step->status_changes.count > 0) /* each history row has a version of its own */
        order->version++;
    if (transition.next == ORDER__STATUS__REFUNDING)
        order->status_before_refunding = order->status;
    order->status = transition.next;
    struct cause cause = step->cause;
    if (!cause.reason || !*cause.reason)
        cause.reason = transition.reason;
    LIST_ADD(step->arena, step->status_changes, (struct status_change){order->status, order->version, cause});
    if (transition.event)
        step_emit(step, transition.event);
}

void step_send(struct step *step, void *message) {
    LIST_ADD(step->arena, step->messages, message);
}

void step_emit(struct step *step, const char *event) {
    LIST_ADD(step->arena, step->events, event);
}

void step_set_timer(struct step *step, int64_t due_at) {
    step_send(step, PB_NEW(step->arena, SetTimer, .due_at = due_at, .subject_id = step->order->id));
}

SettleStock *step_settle_stock(struct step *step, bool sold) {
    const Order *order = step->order;
    SettleStock *settlement =
        PB_NEW(step->arena, SettleStock, .order_id = order->id, .buyer = order->buyer, .sold = sold);
    EACH_IN (line, order, lines)
        PB_ADD(step->arena, settlement, lines,
               PB_NEW(step->arena, Line, .sku = line->sku, .quantity = line->quantity, .restocked = line->restocked));
    step_send(step, settlement);
    if (order->has_buyer_rules)
        step->not_to_overtake = settlement;
    return settlement;
}

Problem *step_forbids(const struct step *step, const char *done) {
    return PROBLEM(step->arena, ILLEGAL_TRANSITION, "An order that is %s cannot be %s.",
                   status_name(step->order->status).text, done);
}

Problem *step_check_size(const struct step *step) {
    if (order__get_packed_size(step->order) <= MAX_ORDER_BYTES)
        return NULL;
    return PROBLEM(step->arena, TOO_LARGE, "The order has too many shipments and refunds to take another.");
}
