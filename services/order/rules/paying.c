#include "common/domain/money.h"
#include "services/order/rules/rules.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_ATTEMPTS = 20, MAX_PAYMENTS = 60 };

static Payment *find_attempt(const Order *order, const char *id) {
    EACH_IN (payment, order, payments)
        if (strcmp(payment->id, id) == 0)
            return payment;
    return NULL;
}

static void send_open(struct decision *decision, const Payment *attempt) {
    const Order *order = decision->order;
    decision_send(decision, PB_NEW(decision->arena, OpenAttempt, .payment_id = attempt->id, .order_id = order->id,
                                   .provider = attempt->provider, .amount = order->total, .currency = order->currency,
                                   .description = order->lines[0]->title, .return_url = attempt->return_url,
                                   .expires_at = order->expires_at - attempt->time_added, .options = attempt->options,
                                   .is_first = attempt == order->payments[0], .reference = attempt->reference));
}

static void send_close(struct decision *decision, const Payment *attempt) {
    decision_send(decision, PB_NEW(decision->arena, CloseAttempt, .payment_id = attempt->id,
                                   .order_id = decision->order->id, .provider = attempt->provider));
}

void order_resend_attempts(struct decision *decision) {
    EACH_IN (attempt, decision->order, payments) {
        if (strcmp(attempt->provider, BY_HAND) == 0)
            send_open(decision, attempt);
        if (attempt->status != PAYMENT__STATUS__PENDING)
            continue;
        if (attempt->close_asked)
            send_close(decision, attempt);
        else if (!*attempt->action)
            send_open(decision, attempt);
    }
}

static void close_attempt(struct decision *decision, Payment *attempt) {
    if (attempt->status != PAYMENT__STATUS__PENDING || attempt->close_asked)
        return;
    attempt->close_asked = true;
    attempt->options = NULL;
    send_close(decision, attempt);
}

void order_close_attempts(struct decision *decision) {
    EACH_IN (attempt, decision->order, payments)
        close_attempt(decision, attempt);
}

/* Only for the first attempt, or a buyer could keep units by queueing again and again. */
static void add_time_waited(struct decision *decision, Payment *attempt, int64_t until) {
    Order *order = decision->order;
    if (attempt != order->payments[0] || order->status != ORDER__STATUS__PAYING || order->cancellation)
        return;
    const int64_t waited = CLAMP(until - attempt->created_at, 0, MAX_WAIT_FOR_PROVIDER);
    order->expires_at += waited - attempt->time_added;
    attempt->time_added = waited;
    order_set_timer(decision);
}

static void stop_waiting(struct decision *decision, Payment *attempt) {
    const bool was_queued = attempt->expected_at;
    attempt->expected_at = 0;
    attempt->options = NULL;
    if (was_queued)
        add_time_waited(decision, attempt, decision->now);
}

static Payment *add_payment(struct decision *decision, const char *provider) {
    Order *order = decision->order;
    const char *id = arena_printf(decision->arena, "P%" PRIu64 "_%zu", order->id, order->n_payments + 1);
    Payment *payment =
        PB_NEW(decision->arena, Payment, .id = id, .provider = provider, .status = PAYMENT__STATUS__PENDING,
               .amount = order->total, .currency = order->currency, .created_at = decision->now);
    PB_ADD(decision->arena, order, payments, payment);
    return payment;
}

static Payment *open_attempt(struct decision *decision, const StartPayment *request) {
    Payment *attempt = add_payment(decision, request->provider);
    attempt->return_url = request->return_url;
    attempt->options = request->options;
    if (attempt->options) {
        attempt->method = attempt->options->method;
        if (!*attempt->options->email)
            attempt->options->email = decision->order->email;
    }
    decision->order->live_payment_id = attempt->id;
    send_open(decision, attempt);
    return attempt;
}

static bool is_same_way(const Payment *attempt, const StartPayment *request) {
    return strcmp(attempt->provider, request->provider) == 0 &&
           (!request->options || !attempt->method || attempt->method == request->options->method);
}

Problem *order_start_payment(struct decision *decision, const StartPayment *request, Payment **attempt) {
    order_catch_up(decision);
    if (!decision_allows(decision, ON_PAY))
        return decision_forbids(decision, "paid for");
    if (decision->order->cancellation)
        return PROBLEM(decision->arena, ILLEGAL_TRANSITION, "The order is being cancelled.");
    *attempt = find_attempt(decision->order, decision->order->live_payment_id);
    if (*attempt && is_same_way(*attempt, request))
        return NULL;
    if (decision->order->n_payments >= MAX_ATTEMPTS)
        return PROBLEM(decision->arena, ILLEGAL_TRANSITION, "An order may have %d attempts to pay, and no more.",
                       MAX_ATTEMPTS);
    if (*attempt)
        stop_waiting(decision, *attempt);
    order_close_attempts(decision);
    *attempt = open_attempt(decision, request);
    decision_change_status(decision, ON_PAY);
    return NULL;
}

void order_become_paid(struct decision *decision, enum trigger trigger) {
    Order *order = decision->order;
    order->paid_at = decision->now;
    order->cancellation = NULL; /* the money won the race */
    order->live_payment_id = "";
    decision_change_status(decision, trigger);
    decision->order->tells_parcels = true;
    decision_settle_stock(decision, true);
    order_close_attempts(decision);
}

Problem *order_book_payment(struct decision *decision, const BookPayment *request, Payment **booked) {
    const Order *order = decision->order;
    EACH_IN (earlier, order, payments)
        if (strcmp(earlier->provider, BY_HAND) == 0 && strcmp(earlier->reference, request->reference) == 0)
            *booked = earlier;
    if (!*booked && !decision_allows(decision, ON_MONEY))
        return decision_forbids(decision, "paid for");
    if (request->amount != order->total)
        return problem_in_field(decision->arena, "amount", "must be the order's total, %" PRId64, order->total);
    if (*booked)
        return NULL;
    Payment *payment = *booked = add_payment(decision, BY_HAND);
    payment->reference = decision->new_reference = request->reference;
    payment->status = PAYMENT__STATUS__SUCCEEDED;
    payment->ended_at = decision->now;
    payment->pays_order = true;
    send_open(decision, payment);
    order_become_paid(decision, ON_MONEY);
    return NULL;
}

static void take_opening(struct decision *decision, Payment *attempt, const AttemptReport *report) {
    const bool is_pending = attempt->status == PAYMENT__STATUS__PENDING;
    if (*attempt->action || (attempt->close_asked && attempt->status != PAYMENT__STATUS__SUCCEEDED))
        return; /* nobody gets the means to pay what is being closed */
    if (*report->action) {
        attempt->action = report->action;
        attempt->pay_url = report->pay_url;
        attempt->method = report->method;
        attempt->parameters = report->parameters;
        attempt->invocation_case =
            report->parameters.len ? PAYMENT__INVOCATION_PARAMETERS : PAYMENT__INVOCATION__NOT_SET;
        attempt->return_url = "";
        stop_waiting(decision, attempt);
        decision_touch(decision);
    } else if (is_pending && report->expected_at > attempt->expected_at) {
        attempt->expected_at = report->expected_at;
        add_time_waited(decision, attempt, report->expected_at);
        decision_touch(decision);
    }
}

static void end_attempt(struct decision *decision, Payment *attempt, Payment__Status status) {
    attempt->status = status;
    attempt->ended_at = decision->now;
    stop_waiting(decision, attempt);
    decision_touch(decision);
    if (strcmp(attempt->id, decision->order->live_payment_id) != 0)
        return;
    decision->order->live_payment_id = "";
    if (decision->order->cancellation)
        order_become_cancelled(decision, ON_ATTEMPT_CLOSED);
    else
        decision_change_status(decision, ON_ATTEMPT_ENDED);
}

static void raise_exception(struct decision *decision, const Payment *attempt, const AttemptReport *charge,
                            const char *kind, const char *detail) {
    Exception *exception =
        PB_NEW(decision->arena, Exception, .kind = kind, .detail = detail, .order_id = decision->order->id,
               .payment_id = attempt->id, .provider = attempt->provider, .reference = charge->reference,
               .amount = charge->amount, .currency = charge->currency);
    decision_send(decision, PB_NEW(decision->arena, RaiseException, .exception = exception));
}

Payment *order_find_charge(const Order *order, const AttemptReport *charge) {
    EACH_IN (payment, order, payments)
        if (strcmp(payment->id, charge->payment_id) == 0 && strcmp(payment->reference, charge->reference) == 0)
            return payment;
    return NULL;
}

static Payment *record_charge(struct decision *decision, Payment *attempt, const AttemptReport *charge) {
    Payment *payment = attempt;
    if (*attempt->reference) {
        payment = PB_NEW(decision->arena, Payment, .id = attempt->id, .provider = attempt->provider,
                         .created_at = decision->now);
        PB_ADD(decision->arena, decision->order, payments, payment);
    }
    payment->reference = decision->new_reference = charge->reference;
    payment->amount = charge->amount;
    payment->currency = charge->currency;
    payment->options = NULL;
    payment->expected_at = 0;
    decision_touch(decision);
    return payment;
}

static void take_charge(struct decision *decision, Payment *attempt, const AttemptReport *charge) {
    const Order *order = decision->order;
    if (order_find_charge(order, charge))
        return;
    if (*attempt->reference && order->n_payments >= MAX_PAYMENTS) {
        raise_exception(decision, attempt, charge, "too_many_charges", "The order has no room to record this charge.");
        return;
    }
    Payment *payment = record_charge(decision, attempt, charge);
    if (charge->amount != order->total || strcmp(charge->currency, order->currency) != 0) {
        raise_exception(decision, attempt, charge, "wrong_amount",
                        arena_printf(decision->arena, "The charge was %s %s, but the order's total is %s %s.",
                                     money_format(charge->amount, charge->currency).text, charge->currency,
                                     money_format(order->total, order->currency).text, order->currency));
        close_attempt(decision, payment);
        end_attempt(decision, payment, PAYMENT__STATUS__FAILED);
        return;
    }
    payment->status = PAYMENT__STATUS__SUCCEEDED;
    payment->ended_at = decision->now;
    payment->pays_order = decision_allows(decision, ON_MONEY);
    if (payment->pays_order)
        order_become_paid(decision, ON_MONEY);
    else
        order_return_charge(decision, payment);
}

bool order_attempt_reported(struct decision *decision, const AttemptReport *report) {
    Payment *attempt = find_attempt(decision->order, report->payment_id);
    if (!attempt)
        return false;
    switch (report->state) {
    case ATTEMPT_REPORT__STATE__OPENED:
        take_opening(decision, attempt, report);
        return true;
    case ATTEMPT_REPORT__STATE__CHARGED:
        if (*report->reference)
            take_charge(decision, attempt, report);
        return *report->reference;
    case ATTEMPT_REPORT__STATE__FAILED:
    case ATTEMPT_REPORT__STATE__CLOSED:
        if (attempt->status == PAYMENT__STATUS__PENDING)
            end_attempt(decision, attempt,
                        report->state == ATTEMPT_REPORT__STATE__FAILED ? PAYMENT__STATUS__FAILED
                                                                       : PAYMENT__STATUS__CLOSED);
        return true;
    default:
        return false;
    }
}

bool order_can_be_paid_now(const Order *order) {
    EACH_IN (attempt, order, payments)
        if (attempt->status == PAYMENT__STATUS__PENDING && *attempt->action)
            return true;
    return false;
}
