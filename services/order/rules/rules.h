/* Everything that can happen to an order. Each rule is safe to repeat. One that returns a Problem has changed nothing
 * that the request asked for; one that returns false was told something impossible, and has changed nothing. */
#pragma once

#include "services/order/rules/decision.h"

/* access.c */
/* Whether the order exists for that buyer, or for staff if `buyer` is empty. Accepts NULL. */
bool order_is_visible_to(const Order *order, const char *buyer);
bool order_is_open_to(const Order *order, const ChangeOrder *change);
Problem *no_such_order(struct arena *arena);

/* placing.c */
Order *order_new(struct arena *arena, const PlaceOrder *request, uint64_t id, int64_t now, Reservation *reservation);
HoldStock *order_hold_request(struct arena *arena, const Order *order, const PlaceOrder *request);
void order_reject_if_overdue(struct decision *decision);
/* For an order that is reserving. */
void order_reject_now(struct decision *decision);
MUST_CHECK bool order_stock_held(struct decision *decision, const StockHeld *held);
void order_stock_refused(struct decision *decision, Problem *refusal);
/* Has neither while the request is undecided. */
struct request_outcome {
    const Order *order;
    const Problem *refusal;
};
/* What a request with that deadline is told: the Order, a Problem, or NULL for "not yet". Once given, an answer stays.
 * `order` is the one that the request made or found, or NULL. */
struct request_outcome order_answer_request(struct arena *arena, const Order *order, int64_t deadline, int64_t now);
/* The same for a request that met a database without its shard, given its key's order. Only as a repeat does it get
 * one. */
struct request_outcome order_answer_turned_away(struct arena *arena, const Order *order, int64_t turned_away_at,
                                                int64_t deadline, int64_t now);

/* paying.c */
Problem *order_start_payment(struct decision *decision, const StartPayment *request, Payment **attempt);
MUST_CHECK bool order_attempt_reported(struct decision *decision, const AttemptReport *report);
void order_close_attempts(struct decision *decision);
void order_resend_attempts(struct decision *decision);
/* Moves to `paid` by ON_MONEY or ON_HELD_FREE. */
void order_become_paid(struct decision *decision, enum trigger trigger);

/* cancelling.c */
Problem *order_cancel(struct decision *decision, Cancellation__Reason reason, bool force);
/* Ends a cancellation that was asked for. */
void order_become_cancelled(struct decision *decision, enum trigger trigger);

/* timers.c */
void order_timer_due(struct decision *decision, int64_t due_at);
/* Does what the clock asks for, without waiting for the timer's message. */
void order_catch_up(struct decision *decision);
/* Sets the timer of the present status, if it has one. */
void order_set_timer(struct decision *decision);

/* fulfilment.c */
Problem *order_prepare(struct decision *decision);
Problem *order_ship(struct decision *decision, const ShipOrder *request);
Problem *order_complete(struct decision *decision);

/* correcting.c */
Problem *order_correct(struct decision *decision, const CorrectOrder *request);
/* Removes the address and what the buyer wrote. */
void order_erase(struct decision *decision);

/* refunds.c */
Problem *order_ask_refund(struct decision *decision, const AskRefund *request);
Problem *order_deny_refund(struct decision *decision);
Problem *order_issue_refund(struct decision *decision, const IssueRefund *request, Refund **refund);
/* Sends back a charge that the order has no use for. */
void order_return_charge(struct decision *decision, const Payment *charge);
void order_resend_refunds(struct decision *decision);
MUST_CHECK bool order_refund_reported(struct decision *decision, const RefundReport *report);

/* repair.c. These take an order at any status. */
/* Has the provider asked about every attempt and pending refund. */
void order_recheck(struct decision *decision);
/* Sends again all that the order's state implies, and does what the clock asks for. */
void order_redrive(struct decision *decision);
/* Ends an unpaid order and frees its units, without waiting for any other service. */
Problem *order_force_close(struct decision *decision);

/* shares.c. How many units of a line have gone where, and what was paid for them. */
int64_t units_shipped(const Order *order, const Line *line);
/* Refunds that are still pending count, since they keep their share until they fail. */
int64_t units_refunded(const Order *order, const Line *line);
/* The money of all such refunds, apart from automatic ones. */
int64_t amount_promised(const Order *order);

/* What was paid for `quantity` more units of the line. However an order is split into refunds, these shares add up to
 * exactly its subtotal less its discount. */
int64_t share_of_units(const Order *order, const Line *line, int64_t quantity);
