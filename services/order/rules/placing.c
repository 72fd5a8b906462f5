#include "common/domain/lines.h"
#include "common/domain/money.h"
#include "services/order/rules/rules.h"

#include <inttypes.h>

Order *order_new(struct arena *arena, const PlaceOrder *request, uint64_t id, int64_t now, Reservation *reservation) {
    return PB_NEW(arena, Order, .id = id, .buyer = request->buyer, .status = ORDER__STATUS__RESERVING, .version = 1,
                  .lines = request->lines, .n_lines = request->n_lines, .discount = request->discount,
                  .shipping_fee = request->shipping_fee, .tax = request->tax,
                  .shipping_address = request->shipping_address, .note = request->note, .metadata = request->metadata,
                  .created_at = now, .fingerprint = request->fingerprint, .reservation = reservation);
}

HoldStock *order_hold_request(struct arena *arena, const Order *order, const PlaceOrder *request) {
    HoldStock *hold = PB_NEW(arena, HoldStock, .order_id = order->id, .buyer = order->buyer, .lines = order->lines,
                             .n_lines = order->n_lines);
    if (request->expectation_case == PLACE_ORDER__EXPECTATION_EXPECTED_TOTAL) {
        hold->expectation_case = HOLD_STOCK__EXPECTATION_EXPECTED_SUBTOTAL;
        /* Each is at most MONEY_MAX, so this cannot overflow. A negative result matches no subtotal. */
        hold->expected_subtotal = request->expected_total + order->discount - order->shipping_fee - order->tax;
    }
    return hold;
}

static Problem *expired(struct arena *arena) {
    return PROBLEM(arena, REQUEST_EXPIRED, "The request was not decided in time, and made no order. Send it again.");
}

static void reject(struct decision *decision, Problem *refusal) {
    Order *order = decision->order;
    order->reservation->refusal = refusal;
    decision->waiting = order->reservation;
    order->shipping_address = NULL; /* nobody will need them */
    order->note = "";
    order->metadata.len = 0;
    decision->cause.reason =
        arena_text(decision->arena, pb_enum_name(&problem__code__descriptor, (int)refusal->code).text);
    decision_change_status(decision, ON_REFUSED);
}

static void reject_and_release(struct decision *decision, Problem *refusal) {
    reject(decision, refusal);
    decision->not_to_overtake = decision_settle_stock(decision, false);
}

void order_reject_if_overdue(struct decision *decision) {
    if (decision_allows(decision, ON_REFUSED) && decision->now >= decision->order->reservation->deadline) {
        decision->cause = (struct cause){.source = "timer"};
        reject_and_release(decision, expired(decision->arena));
    }
}

void order_reject_now(struct decision *decision) {
    reject_and_release(decision, expired(decision->arena));
}

static Problem *compute_total(struct arena *arena, const Order *order, int64_t subtotal, int64_t *total) {
    if (order->discount > subtotal)
        return problem_in_field(arena, "discount", "is more than the subtotal, %" PRId64, subtotal);
    if (!money_add(subtotal - order->discount, order->shipping_fee, total))
        return problem_in_field(arena, "shipping_fee", "takes the total past the largest amount, 2^53 - 1");
    if (!money_add(*total, order->tax, total))
        return problem_in_field(arena, "tax", "takes the total past the largest amount, 2^53 - 1");
    return NULL;
}

static int64_t pay_window(const struct policy *policy, const StockHeld *held) {
    if (held->pay_window <= 0)
        return policy->pay_window;
    return held->uses_default_window ? MIN(held->pay_window, policy->pay_window) : held->pay_window;
}

static void accept(struct decision *decision, const StockHeld *held, int64_t subtotal, int64_t total) {
    Order *order = decision->order;
    order->lines = held->lines;
    order->n_lines = held->n_lines;
    order->currency = held->currency;
    order->subtotal = subtotal;
    order->total = total;
    order->has_buyer_rules = held->has_buyer_rules;
    order->accepted_at = decision->now;
    decision->waiting = g_steal_pointer(&order->reservation);
    decision_emit(decision, "order.placed");
    if (total == 0) {
        order_become_paid(decision, ON_HELD_FREE);
        return;
    }
    order->expires_at = decision->now + pay_window(decision->policy, held);
    decision_change_status(decision, ON_HELD);
    order_set_timer(decision);
}

bool order_stock_held(struct decision *decision, const StockHeld *held) {
    int64_t subtotal = 0, total = 0;
    if (!lines_are_valid(held->lines, held->n_lines) || !lines_subtotal(held->lines, held->n_lines, &subtotal))
        return false;
    if (decision->order->status == ORDER__STATUS__REJECTED) /* a repeated request can be held after it was refused */
        decision_settle_stock(decision, false);
    order_reject_if_overdue(decision);
    if (!decision_allows(decision, ON_HELD))
        return true;
    Problem *problem = compute_total(decision->arena, decision->order, subtotal, &total);
    if (problem)
        reject_and_release(decision, problem);
    else
        accept(decision, held, subtotal, total);
    return true;
}

void order_stock_refused(struct decision *decision, Problem *refusal) {
    order_reject_if_overdue(decision);
    if (!decision_allows(decision, ON_REFUSED))
        return;
    Problem *unusable = NULL;
    if (refusal->code == PROBLEM__CODE__PRICE_CHANGED) /* inventory knows only the subtotal */
        unusable = compute_total(decision->arena, decision->order, refusal->total, &refusal->total);
    reject(decision, unusable ? unusable : refusal);
}

struct request_outcome order_answer_request(struct arena *arena, const Order *order, int64_t deadline, int64_t now) {
    if (order && order->status == ORDER__STATUS__REJECTED)
        return (struct request_outcome){.refusal = order->reservation->refusal};
    if (order && order->accepted_at && order->accepted_at < deadline)
        return (struct request_outcome){.order = order};
    return (struct request_outcome){.refusal = now >= deadline ? expired(arena) : NULL};
}

struct request_outcome order_answer_turned_away(struct arena *arena, const Order *order, int64_t turned_away_at,
                                                int64_t deadline, int64_t now) {
    if (order && order->created_at <= turned_away_at)
        return order_answer_request(arena, order, deadline, now);
    /* Until then, a database whose clock is a little behind could still make an order that seems to have been there. */
    return (struct request_outcome){.refusal =
                                        now >= MIN(deadline, turned_away_at + SECONDS(1)) ? expired(arena) : NULL};
}
