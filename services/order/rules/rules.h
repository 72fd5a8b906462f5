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
/* Why a request whose key has no order must not get one, or NONE. `replaced` is the order that it names, or NULL. */
Problem__Code request_check_new(const PlaceOrder *request, const Order *replaced, int64_t deadline, int64_t now);
/* The problem for such a code or for a reused key; NULL if the answer depends on the key's order. */
Problem *request_refusal(struct arena *arena, Problem__Code code);
void order_note_replacement(struct decision *decision, uint64_t replacement);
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
Problem *order_book_payment(struct decision *decision, const BookPayment *request, Payment **booked);
/* Whether a buyer has the means to pay one of its attempts. */
bool order_can_be_paid_now(const Order *order);
/* Each is NULL if there is none. */
Payment *order_find_charge(const Order *order, const AttemptReport *charge);
const Payment *order_kept_charge(const Order *order);
MUST_CHECK bool order_attempt_reported(struct decision *decision, const AttemptReport *report);
void order_close_attempts(struct decision *decision);
void order_resend_attempts(struct decision *decision);
/* Moves to `paid` by ON_MONEY or ON_HELD_FREE. */
void order_become_paid(struct decision *decision, enum trigger trigger);

/* cancelling.c */
Problem *order_cancel(struct decision *decision, Cancellation__Reason reason, bool force);
/* Ends a cancellation that was asked for. */
void order_become_cancelled(struct decision *decision, enum trigger trigger);

/* disputes.c */
MUST_CHECK bool order_dispute_reported(struct decision *decision, const DisputeReport *report);
/* Of the money that paid it, what a bank has taken back or may. */
int64_t order_disputed_amount(const Order *order);

/* timers.c */
Problem *order_extend(struct decision *decision, int64_t expires_at);
void order_timer_due(struct decision *decision, int64_t due_at);
/* Does what the clock asks for, without waiting for the timer's message. */
void order_catch_up(struct decision *decision);
/* Sets the timer of the present status, if it has one. */
void order_set_timer(struct decision *decision);

/* fulfilment.c */
Problem *order_prepare(struct decision *decision, bool force);
Problem *order_ship(struct decision *decision, const ShipOrder *request);
Problem *order_complete(struct decision *decision);
bool units_are_same(Units *const *first, size_t first_count, Units *const *second, size_t second_count);

/* correcting.c */
Problem *order_correct(struct decision *decision, const CorrectOrder *request, bool is_by_buyer);
/* Removes the addresses, the email, the person and what the buyer wrote. */
void order_erase(struct decision *decision);

/* refunds.c */
Problem *order_preview_refund(const struct decision *decision, const IssueRefund *request, RefundPreview **preview);
Problem *order_issue_refund(struct decision *decision, const IssueRefund *request, Refund **issued);
/* Sends back a charge that the order has no use for. */
void order_return_charge(struct decision *decision, const Payment *charge);
void order_resend_refunds(struct decision *decision);
MUST_CHECK bool order_refund_reported(struct decision *decision, const RefundReport *report);

/* NULL if there is none. */
Refund *order_find_refund(const Order *order, const char *id);
struct refund_plan;
void order_add_refund(struct decision *decision, const struct refund_plan *plan);
Refund *order_add_automatic_again(struct decision *decision, const Refund *earlier);
SendRefund *refund_send(struct decision *decision, const Refund *refund, SendRefund__Instruction instruction);
void refund_end(struct decision *decision, Refund *refund, Refund__Status status, const char *reason);

/* refund_instructions.c. `result` is the refund that was named, or the one that replaces it. */
Problem *order_instruct_refund(struct decision *decision, const InstructRefund *request, Refund **result);

/* sales_figures.c. For an order that was paid. */
SalesRows *order_sales_figures(struct arena *arena, const Order *order);

/* repair.c. These take an order at any status. */
/* Has the provider asked about every attempt and pending refund. */
void order_recheck(struct decision *decision);
/* Sends again all that the order's state implies, and does what the clock asks for. */
void order_redrive(struct decision *decision);
/* Ends an unpaid order and frees its units, without waiting for any other service. */
Problem *order_force_close(struct decision *decision);

/* refund_plan.c */

struct refund_plan {
    Order *order; /* a copy, with the refund */
    Refund *refund;
    RefundPreview *preview;
};
Problem *refund_plan_make(struct arena *arena, const Order *order, const IssueRefund *request,
                          struct refund_plan *plan);

/* refund_requests.c */

Problem *order_ask_refund(struct decision *decision, const AskRefund *request);
Problem *order_deny_refund(struct decision *decision, const DenyRefund *request);
/* The unsent units that an open request holds up. */
int64_t units_requested(const Order *order, const Line *line);
bool refund_answers_request(const Order *order, const Refund *refund);

/* restocking.c */

Problem *order_restock(struct decision *decision, const RestockUnits *request, Restock **restock);
/* Once its money has gone, and only if it asks for that. */
void order_restock_refund(struct decision *decision, const Refund *refund);

/* status.c */

/* Fills in what an earlier release did not store, or did not keep current. */
void order_bring_up_to_date(struct arena *arena, Order *order);
/* Works out each line's counts, and what is refundable. */
void order_recount(Order *order);
/* The same after a change to a paid order's goods or money, and moves it to the status that follows. */
void order_review_status(struct decision *decision);
bool order_is_all_promised(const Order *order);
bool order_has_ended_unpaid(const Order *order);

/* goods.c */

/* A pending refund does, and a bounced one. An automatic one is not the order's money. */
bool refund_stands(const Refund *refund);
/* Sums over the refunds that stand. */
struct refunded {
    int64_t quantity, cancelled, returned;
    int64_t to_restock; /* when their refunds succeed */
    int64_t share, tax, included_tax;
};
struct refunded units_refunded(const Order *order, const Line *line);
void line_count_goods(const Order *order, Line *line);
/* The unsent units, and those that count as cancelled but may have been returns. */
int64_t units_perhaps_unsent(const Order *order, const Line *line);
int64_t units_to_restock(const Order *order, const Line *line);
/* Decides which of a new refund's units are cancelled, and which returned. It may change the line even if it fails. */
Problem *units_take_from_line(struct arena *arena, const Order *order, Line *line, Units *units, Units__Origin origin);
/* Restocked units do not become the buyer's again. True if the failed refund has any. */
bool order_keep_restocked_units(Order *order, const Refund *failed);
bool order_has_unsent_units(const Order *order);
Problem *no_such_line(struct arena *arena, const char *sku);

/* amounts.c. The first three are for an order whose amounts are not spread yet. */

struct charges {
    int64_t discount, tax;
};
struct charges order_charges(const Order *order);
Problem *order_total_for(struct arena *arena, const Order *order, int64_t subtotal, int64_t *total);
/* No discount or included tax may be more than what it is a part of. */
Problem *order_check_parts(struct arena *arena, const Order *order);
/* Shares out among the lines what was given for the whole order, whose amounts then become sums. */
void order_spread_amounts(Order *order);
/* What was paid for these further units. However a line is split into refunds, they add up to exactly its amounts. */
void units_price(Units *units, const Line *line, const struct refunded *earlier);
