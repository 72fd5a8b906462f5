/* A provider that keeps honest books, but would return more than it took if it were asked to. */
#include "tests/simulation/world.h"

/* News that polling must find may lose its callback. Other news has no other way to arrive. */
#define CALL_BACK(hear, state, may_be_lost)                                                                            \
    ((may_be_lost) && chance(world.trouble) ? (void)0                                                                  \
                                            : deliver(hear, arena_copy(&world.arena, &(state), sizeof(state))))

void provider_is_visited(struct provider_payment *payment) {
    struct attempt_update *state = &payment->state;
    const bool is_open = state->status == ATTEMPT_OPEN;
    if (!*state->pay_url || (!is_open && !chance(40)))
        return;
    if (is_open && chance(20)) {
        state->status = ATTEMPT_FAILED;
    } else {
        struct charge charge = {TEXT("%s-%zu", state->id, state->charges.count), payment->terms->amount,
                                payment->terms->currency};
        if (chance(5))
            charge.amount--;
        else if (chance(5))
            charge.currency = "CHF";
        ADD(state->charges, charge);
        state->status = ATTEMPT_PAID;
    }
    CALL_BACK(payments_hear_of_attempt, *state, is_open);
}

static void visit(void *payment) {
    provider_is_visited(payment);
}

static void answer_about_attempt(const struct attempt *attempt, struct result *result) {
    struct provider_payment *payment = NULL;
    EACH (each, world.provider_payments)
        if ((*each)->terms == attempt)
            payment = *each;
    if (!payment && result->operation == OPERATION_QUERY) {
        result->outcome = OUTCOME_NOT_FOUND;
        return;
    }
    if (!payment) {
        payment = ARENA_NEW(&world.arena, struct provider_payment, {attempt->id, ATTEMPT_OPEN, ""}, attempt);
        ADD(world.provider_payments, payment);
        if (result->operation == OPERATION_CREATE && chance(5))
            payment->state.status = ATTEMPT_FAILED;
        else if (result->operation == OPERATION_CREATE)
            payment->state.pay_url = "https://pay.example";
        if (chance(60))
            at_time(world.now + between(0, SECONDS(10)), visit, payment);
    }
    if (result->operation == OPERATION_CLOSE && payment->state.status == ATTEMPT_OPEN)
        payment->state.status = ATTEMPT_CLOSED;
    const bool is_refused = result->operation == OPERATION_CREATE && !*payment->state.pay_url;
    result->outcome = is_refused ? OUTCOME_REFUSED : OUTCOME_ANSWERED;
    result->attempt = payment->state;
}

static void bounce(void *subject) {
    struct provider_refund *refund = subject;
    refund->state.status = REFUND_BOUNCED;
    CALL_BACK(payments_hear_of_refund, refund->state, false);
}

static void settle(void *subject) {
    struct provider_refund *refund = subject;
    refund->state.status = chance(25) ? REFUND_FAILED : REFUND_SUCCEEDED;
    CALL_BACK(payments_hear_of_refund, refund->state, true);
    if (refund->state.status == REFUND_SUCCEEDED && chance(10))
        at_time(world.now + some_delay(), bounce, refund);
}

static void answer_about_refund(const struct refund *terms, struct result *result) {
    struct provider_refund *refund = NULL;
    EACH (each, world.provider_refunds)
        if ((*each)->terms == terms)
            refund = *each;
    if (!refund && result->operation == OPERATION_QUERY_REFUND) {
        result->outcome = OUTCOME_NOT_FOUND;
        return;
    }
    if (!refund) {
        refund = ARENA_NEW(&world.arena, struct provider_refund, {terms->id, .reason = ""}, terms);
        ADD(world.provider_refunds, refund);
        if (chance(50))
            settle(refund);
        else
            at_time(world.now + between(0, MINUTES(1)), settle, refund);
    }
    const bool is_refused = result->operation == OPERATION_REFUND && refund->state.status == REFUND_FAILED;
    result->outcome = is_refused ? OUTCOME_REFUSED : OUTCOME_ANSWERED;
    result->refund = refund->state;
}

void provider_answer(const struct attempt *attempt, const struct refund *refund, struct result *result) {
    if (attempt)
        answer_about_attempt(attempt, result);
    else
        answer_about_refund(refund, result);
}
