#include "services/order/rules/decision.h"
#include "services/order/rules/rules.h"
#include <string.h>

/* An order must fit a NATS message, with room to spare. */
enum { MAX_ORDER_BYTES = 384 * 1024 };

static struct transition transition_on(const struct decision *decision, enum trigger trigger) {
    return transition_of(decision->order->status, trigger, decision->order->status_before_refunding);
}

bool decision_allows(const struct decision *decision, enum trigger trigger) {
    return transition_on(decision, trigger).next != ORDER__STATUS__NO_STATUS;
}

void decision_touch(struct decision *decision) {
    if (!decision->changed)
        decision->order->version++;
    decision->changed = true;
}

void decision_change_status(struct decision *decision, enum trigger trigger) {
    const struct transition transition = transition_on(decision, trigger);
    Order *order = decision->order;
    g_assert(transition.next != ORDER__STATUS__NO_STATUS);
    decision_touch(decision);
    if (transition.next == order->status)
        return;
    if (decision->status_changes.count > 0) /* each history row has a version of its own */
        order->version++;
    if (trigger == ON_REFUND)
        order->status_before_refunding = order->status;
    order->status = transition.next;
    order_recount(order);
    struct cause cause = decision->cause;
    if (!cause.reason || !*cause.reason)
        cause.reason = transition.reason;
    LIST_ADD(decision->arena, decision->status_changes, (struct status_change){order->status, order->version, cause});
    if (transition.event)
        decision_emit(decision, transition.event);
}

void decision_send(struct decision *decision, void *message) {
    LIST_ADD(decision->arena, decision->messages, message);
}

struct order_event *decision_emit(struct decision *decision, const char *type) {
    LIST_ADD(decision->arena, decision->events, (struct order_event){type});
    return &decision->events.at[decision->events.count - 1];
}

void decision_set_timer(struct decision *decision, int64_t due_at) {
    decision_send(decision, PB_NEW(decision->arena, SetTimer, .due_at = due_at, .subject_id = decision->order->id));
}

static SettleStock__Cause cause_of_release(const Order *order) {
    if (order->status == ORDER__STATUS__REJECTED)
        return SETTLE_STOCK__CAUSE__REFUSED;
    return order->cancel_reason == CANCELLATION__REASON__BUYER || order->cancel_reason == CANCELLATION__REASON__TIMEOUT
               ? SETTLE_STOCK__CAUSE__ABANDONED
               : SETTLE_STOCK__CAUSE__OTHER;
}

/* Units that were restocked with the refund that cancelled them never left. Any other is taken for a return first. */
static int64_t returns_restocked(const Order *order, const Line *line) {
    int64_t never_left = 0;
    EACH_IN (refund, order, refunds)
        EACH_IN (units, refund, lines)
            if (refund->restock && refund->status == REFUND__STATUS__SUCCEEDED && strcmp(units->sku, line->sku) == 0)
                never_left += units->quantity - units->returned;
    return MAX(line->restocked - line->cancelled, CLAMP(line->restocked - never_left, 0, line->returned));
}

SettleStock *order_settlement(struct arena *arena, const Order *order, bool sold, int64_t now) {
    SettleStock *settlement = PB_NEW(arena, SettleStock, .order_id = order->id, .buyer = order->buyer, .sold = sold,
                                     .cause = cause_of_release(order), .tells_parcels = sold, .at = now);
    EACH_IN (line, order, lines)
        PB_ADD(arena, settlement, lines,
               PB_NEW(arena, Line, .sku = line->sku, .quantity = line->quantity, .restocked = line->restocked,
                      .returned = line->restocked ? returns_restocked(order, line) : 0));
    EACH_IN (shipment, order, shipments) {
        Parcel *parcel = PB_NEW(arena, Parcel, .at = shipment->shipped_at);
        EACH_IN (units, shipment, lines)
            PB_ADD(arena, parcel, lines, PB_NEW(arena, Line, .sku = units->sku, .quantity = units->quantity));
        PB_ADD(arena, settlement, parcels, parcel);
    }
    return settlement;
}

SettleStock *decision_settle_stock(struct decision *decision, bool sold) {
    const Order *order = decision->order;
    SettleStock *settlement = order_settlement(decision->arena, order, sold, decision->now);
    decision_send(decision, settlement);
    if (order->has_buyer_rules)
        decision->not_to_overtake = settlement;
    return settlement;
}

Problem *decision_forbids(const struct decision *decision, const char *done) {
    return PROBLEM(decision->arena, ILLEGAL_TRANSITION, "An order that is %s cannot be %s.",
                   status_name(decision->order->status).text, done);
}

Problem *decision_check_size(const struct decision *decision) {
    if (order__get_packed_size(decision->order) <= MAX_ORDER_BYTES)
        return NULL;
    return PROBLEM(decision->arena, TOO_LARGE, "The order has too many shipments and refunds to take another.");
}
