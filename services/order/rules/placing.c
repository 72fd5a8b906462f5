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

static void reject(struct step *step, Problem *refusal) {
    Order *order = step->order;
    order->reservation->refusal = refusal;
    step->decided = order->reservation;
    order->shipping_address = NULL; /* nobody will need them */
    order->note = "";
    order->metadata.len = 0;
    step->cause.reason = arena_text(step->arena, pb_enum_name(&problem__code__descriptor, (int)refusal->code).text);
    step_move(step, ON_REFUSED);
}

static void reject_and_release(struct step *step, Problem *refusal) {
    reject(step, refusal);
    step->not_to_overtake = step_settle_stock(step, false);
}

void order_reject_if_overdue(struct step *step) {
    if (step_allows(step, ON_REFUSED) && step->now >= step->order->reservation->deadline) {
        step->cause = (struct cause){.source = "timer"};
        reject_and_release(step, expired(step->arena));
    }
}

void order_reject_now(struct step *step) {
    reject_and_release(step, expired(step->arena));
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

static void accept(struct step *step, const StockHeld *held, int64_t subtotal, int64_t total) {
    Order *order = step->order;
    order->lines = held->lines;
    order->n_lines = held->n_lines;
    order->currency = held->currency;
    order->subtotal = subtotal;
    order->total = total;
    order->has_buyer_rules = held->has_buyer_rules;
    order->accepted_at = step->now;
    step->decided = g_steal_pointer(&order->reservation);
    step_emit(step, "order.placed");
    if (total == 0) {
        order_become_paid(step, ON_HELD_FREE);
        return;
    }
    order->expires_at = step->now + pay_window(step->policy, held);
    step_move(step, ON_HELD);
    order_set_timer(step);
}

bool order_stock_held(struct step *step, const StockHeld *held) {
    int64_t subtotal = 0, total = 0;
    if (!lines_are_sound(held->lines, held->n_lines) || !lines_subtotal(held->lines, held->n_lines, &subtotal))
        return false;
    if (step->order->status == ORDER__STATUS__REJECTED) /* a repeated request can be held after it was refused */
        step_settle_stock(step, false);
    order_reject_if_overdue(step);
    if (!step_allows(step, ON_HELD))
        return true;
    Problem *problem = compute_total(step->arena, step->order, subtotal, &total);
    if (problem)
        reject_and_release(step, problem);
    else
        accept(step, held, subtotal, total);
    return true;
}

void order_stock_refused(struct step *step, Problem *refusal) {
    order_reject_if_overdue(step);
    if (!step_allows(step, ON_REFUSED))
        return;
    Problem *unusable = NULL;
    if (refusal->code == PROBLEM__CODE__PRICE_CHANGED) /* inventory knows only the subtotal */
        unusable = compute_total(step->arena, step->order, refusal->total, &refusal->total);
    reject(step, unusable ? unusable : refusal);
}

const void *order_answer_request(struct arena *arena, const Order *order, int64_t deadline, int64_t now) {
    if (order && order->status == ORDER__STATUS__REJECTED)
        return order->reservation->refusal;
    if (order && order->accepted_at && order->accepted_at < deadline)
        return order;
    return now >= deadline ? expired(arena) : NULL;
}

const void *order_answer_turned_away(struct arena *arena, const Order *order, int64_t turned_away_at, int64_t deadline,
                                     int64_t now) {
    if (order && order->created_at <= turned_away_at)
        return order_answer_request(arena, order, deadline, now);
    /* Until then, a database whose clock is a little behind could still make an order that seems to have been there. */
    return now >= MIN(deadline, turned_away_at + SECONDS(1)) ? expired(arena) : NULL;
}
