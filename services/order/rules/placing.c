#include "common/domain/lines.h"
#include "common/domain/money.h"
#include "services/order/rules/rules.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_REPLACEMENTS = 20 };

Order *order_new(struct arena *arena, const PlaceOrder *request, uint64_t id, int64_t now, Reservation *reservation) {
#define AS_ASKED(field) .field = request->field
#define ALL_AS_ASKED(field) AS_ASKED(field), AS_ASKED(n_##field)
    return PB_NEW(arena, Order, .id = id, .status = ORDER__STATUS__RESERVING, .version = 1, .created_at = now,
                  .reservation = reservation, AS_ASKED(buyer), AS_ASKED(fingerprint), ALL_AS_ASKED(lines),
                  AS_ASKED(currency), AS_ASKED(discount), AS_ASKED(tax), AS_ASKED(included_tax), AS_ASKED(shipping_fee),
                  AS_ASKED(shipping_tax), AS_ASKED(shipping_included_tax), AS_ASKED(shipping_address),
                  AS_ASKED(billing_address), ALL_AS_ASKED(fixed_shipping_address), ALL_AS_ASKED(fixed_billing_address),
                  AS_ASKED(email), AS_ASKED(note), AS_ASKED(metadata), AS_ASKED(external_ref), AS_ASKED(pay_window),
                  ALL_AS_ASKED(groups), AS_ASKED(person), AS_ASKED(replaces), AS_ASKED(ignore_sale_rules));
}

HoldStock *order_hold_request(struct arena *arena, const Order *order, const PlaceOrder *request) {
    HoldStock *hold =
        PB_NEW(arena, HoldStock, .order_id = order->id, .buyer = order->buyer, .lines = order->lines,
               .n_lines = order->n_lines, .currency = order->currency, .ignore_sale_rules = order->ignore_sale_rules,
               .replaces = order->replaces, .shopper = request->shopper, .accepted_at = request->accepted_at);
    if (request->expectation_case == PLACE_ORDER__EXPECTATION_EXPECTED_TOTAL) {
        hold->expectation_case = HOLD_STOCK__EXPECTATION_EXPECTED_SUBTOTAL;
        const struct charges charges = order_charges(order);
        /* A negative result matches no subtotal. */
        hold->expected_subtotal = request->expected_total + charges.discount - order->shipping_fee - charges.tax;
    }
    return hold;
}

Problem *request_refusal(struct arena *arena, Problem__Code code) {
    switch (code) {
    case PROBLEM__CODE__IDEMPOTENCY_KEY_REUSED:
        return problem_key_reused(arena);
    case PROBLEM__CODE__QUOTE_EXPIRED:
        return problem_quote_expired(arena);
    case PROBLEM__CODE__INVALID_REQUEST:
        return problem_in_field(arena, "replaces", "must be an order of the same buyer, with under %d replacements",
                                MAX_REPLACEMENTS);
    default:
        return NULL;
    }
}

Problem__Code request_check_new(const PlaceOrder *request, const Order *replaced, int64_t deadline, int64_t now) {
    if (request->quote_expires_at && now >= request->quote_expires_at)
        return PROBLEM__CODE__QUOTE_EXPIRED;
    if (now >= deadline)
        return PROBLEM__CODE__REQUEST_EXPIRED;
    if (request->replaces &&
        (!order_is_visible_to(replaced, request->buyer) || replaced->n_replaced_by >= MAX_REPLACEMENTS))
        return PROBLEM__CODE__INVALID_REQUEST;
    return PROBLEM__CODE__NONE;
}

void order_note_replacement(struct decision *decision, uint64_t replacement) {
    PB_ADD(decision->arena, decision->order, replaced_by, replacement);
    decision_touch(decision);
    decision_emit(decision, "order.replaced");
}

static Problem *expired(struct arena *arena) {
    return PROBLEM(arena, REQUEST_EXPIRED, "The request was not decided in time, and made no order. Send it again.");
}

static void reject(struct decision *decision, Problem *refusal) {
    Order *order = decision->order;
    order->reservation->refusal = refusal;
    decision->waiting = order->reservation;
    order->shipping_address = order->billing_address = NULL; /* nobody will need them */
    order->note = order->email = order->person = "";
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
    if (!decision_allows(decision, ON_REFUSED))
        return;
    const Reservation *reservation = decision->order->reservation;
    const bool has_quote_expired = reservation->quote_expires_at && decision->now >= reservation->quote_expires_at;
    if (has_quote_expired || decision->now >= reservation->deadline) {
        decision->cause = (struct cause){.source = "timer"};
        reject_and_release(decision, (has_quote_expired ? problem_quote_expired : expired)(decision->arena));
    }
}

void order_reject_now(struct decision *decision) {
    reject_and_release(decision, expired(decision->arena));
}

static int64_t pay_window(const struct policy *policy, const StockHeld *held) {
    if (held->pay_window <= 0)
        return policy->pay_window;
    return held->uses_default_window ? MIN(held->pay_window, policy->pay_window) : held->pay_window;
}

static void accept(struct decision *decision, const StockHeld *held, int64_t subtotal, int64_t total) {
    Order *order = decision->order;
    order->currency = held->currency;
    order->subtotal = subtotal;
    order->total = total;
    order_spread_amounts(order);
    order->has_buyer_rules = held->has_buyer_rules;
    order->accepted_at = decision->now;
    decision->waiting = g_steal_pointer(&order->reservation);
    decision_emit(decision, "order.placed");
    if (total == 0) {
        order_become_paid(decision, ON_HELD_FREE);
        return;
    }
    order->expires_at = decision->now + (order->pay_window ? order->pay_window : pay_window(decision->policy, held));
    decision_change_status(decision, ON_HELD);
    order_set_timer(decision);
}

static bool take_descriptions(Order *order, const StockHeld *held) {
    if (held->n_lines != order->n_lines)
        return false;
    for (size_t i = 0; i < held->n_lines; i++)
        if (strcmp(held->lines[i]->sku, order->lines[i]->sku) != 0 ||
            held->lines[i]->quantity != order->lines[i]->quantity)
            return false;
    for (size_t i = 0; i < held->n_lines; i++) {
        order->lines[i]->title = held->lines[i]->title;
        order->lines[i]->unit_price = held->lines[i]->unit_price;
        order->lines[i]->seller = held->lines[i]->seller;
    }
    return true;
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
    if (!take_descriptions(decision->order, held))
        return false;
    Problem *problem = order_total_for(decision->arena, decision->order, subtotal, &total);
    if (!problem)
        problem = order_check_parts(decision->arena, decision->order);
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
        unusable = order_total_for(decision->arena, decision->order, refusal->total, &refusal->total);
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
