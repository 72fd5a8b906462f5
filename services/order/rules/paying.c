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

static void send_open(struct step *step, const Payment *attempt) {
    const Order *order = step->order;
    step_send(step, PB_NEW(step->arena, OpenAttempt, .payment_id = attempt->id, .order_id = order->id,
                           .provider = attempt->provider, .amount = order->total, .currency = order->currency,
                           .description = order->lines[0]->title, .return_url = attempt->return_url,
                           .expires_at = order->expires_at));
}

static void send_close(struct step *step, const Payment *attempt) {
    step_send(step, PB_NEW(step->arena, CloseAttempt, .payment_id = attempt->id, .order_id = step->order->id,
                           .provider = attempt->provider));
}

void order_resend_attempts(struct step *step) {
    EACH_IN (attempt, step->order, payments) {
        if (attempt->status != PAYMENT__STATUS__PENDING)
            continue;
        if (attempt->close_asked)
            send_close(step, attempt);
        else if (!*attempt->pay_url)
            send_open(step, attempt);
    }
}

static void close_attempt(struct step *step, Payment *attempt) {
    if (attempt->status != PAYMENT__STATUS__PENDING || attempt->close_asked)
        return;
    attempt->close_asked = true;
    send_close(step, attempt);
}

void order_close_attempts(struct step *step) {
    EACH_IN (attempt, step->order, payments)
        close_attempt(step, attempt);
}

static Payment *open_attempt(struct step *step, const StartPayment *request) {
    Order *order = step->order;
    const char *id = arena_printf(step->arena, "P%" PRIu64 "_%zu", order->id, order->n_payments + 1);
    Payment *attempt =
        PB_NEW(step->arena, Payment, .id = id, .provider = request->provider, .status = PAYMENT__STATUS__PENDING,
               .amount = order->total, .created_at = step->now, .return_url = request->return_url);
    PB_ADD(step->arena, order, payments, attempt);
    order->live_payment_id = id;
    send_open(step, attempt);
    return attempt;
}

Problem *order_start_payment(struct step *step, const StartPayment *request, Payment **attempt) {
    order_catch_up(step);
    if (!step_allows(step, ON_PAY))
        return step_forbids(step, "paid for");
    if (step->order->cancellation)
        return PROBLEM(step->arena, ILLEGAL_TRANSITION, "The order is being cancelled.");
    *attempt = find_attempt(step->order, step->order->live_payment_id);
    if (*attempt && strcmp((*attempt)->provider, request->provider) == 0)
        return NULL;
    if (step->order->n_payments >= MAX_ATTEMPTS)
        return PROBLEM(step->arena, ILLEGAL_TRANSITION, "An order may have %d attempts to pay, and no more.",
                       MAX_ATTEMPTS);
    order_close_attempts(step);
    *attempt = open_attempt(step, request);
    step_move(step, ON_PAY);
    return NULL;
}

void order_become_paid(struct step *step, enum trigger trigger) {
    Order *order = step->order;
    order->paid_at = step->now;
    order->cancellation = NULL; /* the money won the race */
    order->live_payment_id = "";
    step_move(step, trigger);
    step_settle_stock(step, true);
    order_close_attempts(step);
}

static void end_attempt(struct step *step, Payment *attempt, Payment__Status status) {
    attempt->status = status;
    attempt->ended_at = step->now;
    step_touch(step);
    if (strcmp(attempt->id, step->order->live_payment_id) != 0)
        return;
    step->order->live_payment_id = "";
    if (step->order->cancellation)
        order_become_cancelled(step, ON_ATTEMPT_CLOSED);
    else
        step_move(step, ON_ATTEMPT_ENDED);
}

static void raise_exception(struct step *step, const Payment *attempt, const AttemptReport *charge, const char *kind,
                            const char *detail) {
    Exception *exception =
        PB_NEW(step->arena, Exception, .kind = kind, .detail = detail, .order_id = step->order->id,
               .payment_id = attempt->id, .provider = attempt->provider, .reference = charge->reference,
               .amount = charge->amount, .currency = charge->currency);
    step_send(step, PB_NEW(step->arena, RaiseException, .exception = exception));
}

static bool knows_charge(const Order *order, const AttemptReport *charge) {
    EACH_IN (payment, order, payments)
        if (strcmp(payment->id, charge->payment_id) == 0 && strcmp(payment->reference, charge->reference) == 0)
            return true;
    return false;
}

static Payment *record_charge(struct step *step, Payment *attempt, const AttemptReport *charge) {
    Payment *payment = attempt;
    if (*attempt->reference) {
        payment =
            PB_NEW(step->arena, Payment, .id = attempt->id, .provider = attempt->provider, .created_at = step->now);
        PB_ADD(step->arena, step->order, payments, payment);
    }
    payment->reference = step->new_reference = charge->reference;
    payment->amount = charge->amount;
    step_touch(step);
    return payment;
}

static void take_charge(struct step *step, Payment *attempt, const AttemptReport *charge) {
    const Order *order = step->order;
    if (knows_charge(order, charge))
        return;
    if (*attempt->reference && order->n_payments >= MAX_PAYMENTS) {
        raise_exception(step, attempt, charge, "too_many_charges", "The order has no room to record this charge.");
        return;
    }
    Payment *payment = record_charge(step, attempt, charge);
    if (charge->amount != order->total || strcmp(charge->currency, order->currency) != 0) {
        raise_exception(step, attempt, charge, "wrong_amount",
                        arena_printf(step->arena, "The charge was %s %s, but the order's total is %s %s.",
                                     money_format(charge->amount, charge->currency).text, charge->currency,
                                     money_format(order->total, order->currency).text, order->currency));
        close_attempt(step, payment);
        end_attempt(step, payment, PAYMENT__STATUS__FAILED);
        return;
    }
    payment->status = PAYMENT__STATUS__SUCCEEDED;
    payment->ended_at = step->now;
    payment->pays_order = step_allows(step, ON_MONEY);
    if (payment->pays_order)
        order_become_paid(step, ON_MONEY);
    else
        order_return_charge(step, payment);
}

bool order_attempt_reported(struct step *step, const AttemptReport *report) {
    Payment *attempt = find_attempt(step->order, report->payment_id);
    if (!attempt)
        return false;
    switch (report->state) {
    case ATTEMPT_REPORT__STATE__OPENED:
        if (!*attempt->pay_url) {
            attempt->action = report->action;
            attempt->pay_url = report->pay_url;
            attempt->return_url = "";
            step_touch(step);
        }
        return true;
    case ATTEMPT_REPORT__STATE__CHARGED:
        if (*report->reference)
            take_charge(step, attempt, report);
        return *report->reference;
    case ATTEMPT_REPORT__STATE__FAILED:
    case ATTEMPT_REPORT__STATE__CLOSED:
        if (attempt->status == PAYMENT__STATUS__PENDING)
            end_attempt(step, attempt,
                        report->state == ATTEMPT_REPORT__STATE__FAILED ? PAYMENT__STATUS__FAILED
                                                                       : PAYMENT__STATUS__CLOSED);
        return true;
    default:
        return false;
    }
}
