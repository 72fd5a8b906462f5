/* Everything that can happen to an order. Each rule is safe to repeat. One that returns a Problem has changed nothing
 * that the request asked for; one that returns false was told something impossible, and has changed nothing. */
#pragma once

#include "services/order/rules/step.h"

/* access.c */
/* Whether the order exists for that buyer, or for staff if `buyer` is empty. Accepts NULL. */
bool order_is_visible_to(const Order *order, const char *buyer);
bool order_is_open_to(const Order *order, const ChangeOrder *change);
Problem *no_such_order(struct arena *arena);

/* placing.c */
Order *order_new(struct arena *arena, const PlaceOrder *request, uint64_t id, int64_t now, Reservation *reservation);
HoldStock *order_hold_request(struct arena *arena, const Order *order, const PlaceOrder *request);
void order_reject_if_overdue(struct step *step);
/* For an order that is reserving. */
void order_reject_now(struct step *step);
MUST_CHECK bool order_stock_held(struct step *step, const StockHeld *held);
void order_stock_refused(struct step *step, Problem *refusal);
/* What a request with that deadline is told: the Order, a Problem, or NULL for "not yet". Once given, an answer stays.
 * `order` is the one that the request made or found, or NULL. */
const void *order_answer_request(struct arena *arena, const Order *order, int64_t deadline, int64_t now);
/* The same for a request that met a database without its shard, given its key's order. Only as a repeat does it get
 * one. */
const void *order_answer_turned_away(struct arena *arena, const Order *order, int64_t turned_away_at, int64_t deadline,
                                     int64_t now);

/* paying.c */
Problem *order_start_payment(struct step *step, const StartPayment *request, Payment **attempt);
MUST_CHECK bool order_attempt_reported(struct step *step, const AttemptReport *report);
void order_close_attempts(struct step *step);
void order_resend_attempts(struct step *step);
/* Moves to `paid` by ON_MONEY or ON_HELD_FREE. */
void order_become_paid(struct step *step, enum trigger trigger);

/* cancelling.c */
Problem *order_cancel(struct step *step, Cancellation__Reason reason, bool force);
/* Ends a cancellation that was asked for. */
void order_become_cancelled(struct step *step, enum trigger trigger);

/* timers.c */
void order_timer_due(struct step *step, int64_t due_at);
/* Does what the clock asks for, without waiting for the timer's message. */
void order_catch_up(struct step *step);
/* Sets the timer of the present status, if it has one. */
void order_set_timer(struct step *step);

/* fulfilment.c */
Problem *order_prepare(struct step *step);
Problem *order_ship(struct step *step, const ShipOrder *request);
Problem *order_complete(struct step *step);

/* correcting.c */
Problem *order_correct(struct step *step, const CorrectOrder *request);
/* Removes the address and what the buyer wrote. */
void order_erase(struct step *step);

/* refunds.c */
Problem *order_ask_refund(struct step *step, const AskRefund *request);
Problem *order_deny_refund(struct step *step);
Problem *order_issue_refund(struct step *step, const IssueRefund *request, Refund **refund);
/* Sends back a charge that the order has no use for. */
void order_return_charge(struct step *step, const Payment *charge);
void order_resend_refunds(struct step *step);
MUST_CHECK bool order_refund_reported(struct step *step, const RefundReport *report);

/* mending.c. These take an order at any status. */
/* Has the provider asked about every attempt and pending refund. */
void order_recheck(struct step *step);
/* Sends again all that the order's state implies, and does what the clock asks for. */
void order_redrive(struct step *step);
/* Ends an unpaid order and frees its units, without waiting for any other service. */
Problem *order_force_close(struct step *step);
