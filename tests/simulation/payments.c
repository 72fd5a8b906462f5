#include "tests/simulation/world.h"

#define LEASE SECONDS(15)

/* One call to the provider, about an attempt or about a refund. */
struct call {
    struct attempt *attempt;
    struct refund *refund;
    struct result result;
};

static happening call_about_attempt, call_about_refund;

#define REPORT(attempt, name, ...)                                                                                     \
    post(NEW(AttemptReport, .payment_id = (attempt)->id, .order_id = (attempt)->order_id,                              \
             .state = ATTEMPT_REPORT__STATE__##name, __VA_ARGS__))

static void attempt_changed(struct attempt *attempt, struct attempt_effects effects) {
    if (effects.opened)
        REPORT(attempt, OPENED, .action = "redirect", .pay_url = attempt->pay_url);
    for (size_t i = attempt->charges.count - effects.new_charges; i < attempt->charges.count; i++) {
        const struct charge charge = attempt->charges.at[i];
        REPORT(attempt, CHARGED, .reference = charge.reference, .amount = charge.amount, .currency = charge.currency);
    }
    if (effects.ended_unpaid && attempt->status == ATTEMPT_FAILED)
        REPORT(attempt, FAILED);
    if (effects.ended_unpaid && attempt->status == ATTEMPT_CLOSED)
        REPORT(attempt, CLOSED);
    if (attempt->schedule.due_at)
        at_time(attempt->schedule.due_at, call_about_attempt, attempt);
}

static void report_refund_if(bool happened, const struct refund *refund, RefundReport__State state) {
    if (happened)
        post(NEW(RefundReport, .refund_id = refund->id, .order_id = refund->order_id, .state = state));
}

static void refund_changed(struct refund *refund, struct refund_effects effects) {
    report_refund_if(effects.succeeded, refund, REFUND_REPORT__STATE__SUCCEEDED);
    report_refund_if(effects.failed, refund, REFUND_REPORT__STATE__FAILED);
    report_refund_if(effects.bounced, refund, REFUND_REPORT__STATE__BOUNCED);
    if (effects.exception != REFUND_EXCEPTION_NONE)
        ADD(world.queued, refund->id);
    if (refund->schedule.due_at)
        at_time(refund->schedule.due_at, call_about_refund, refund);
}

static void call_ends(void *subject) {
    const struct call *call = subject;
    if (call->attempt)
        attempt_changed(call->attempt, attempt_after_call(&world.arena, call->attempt, &call->result, world.now));
    else
        refund_changed(call->refund, refund_after_call(call->refund, &call->result, world.now));
}

static void call_reaches_provider(void *subject) {
    struct call *call = subject;
    if (world.now >= world.provider_down_until)
        provider_answer(call->attempt, call->refund, &call->result);
    if (chance(world.trouble)) /* the reply is lost */
        call->result.outcome = OUTCOME_UNKNOWN;
    if (!chance(world.trouble / 2)) /* or the caller has died, and its lease must run out */
        at_time(world.now + some_delay(), call_ends, call);
}

static bool take_lease(struct schedule *schedule) {
    if (!schedule->due_at || schedule->due_at > world.now)
        return false;
    schedule->calls++;
    schedule->is_leased = true;
    schedule->due_at = world.now + LEASE;
    return true;
}

static void start_call(struct call call) {
    call.result.cause = "";
    at_time(world.now + some_delay(), call_reaches_provider, arena_copy(&world.arena, &call, sizeof call));
}

static void call_about_attempt(void *subject) {
    struct attempt *attempt = subject;
    if (!take_lease(&attempt->schedule))
        return;
    start_call((struct call){.attempt = attempt,
                             .result = {attempt_next_operation(attempt, world.now), attempt->schedule.calls}});
    at_time(attempt->schedule.due_at, call_about_attempt, attempt);
}

static void call_about_refund(void *subject) {
    struct refund *refund = subject;
    if (!take_lease(&refund->schedule))
        return;
    const enum operation operation = refund->may_have_arrived ? OPERATION_QUERY_REFUND : OPERATION_REFUND;
    refund->may_have_arrived = true;
    start_call((struct call){.refund = refund, .result = {operation, refund->schedule.calls}});
    at_time(refund->schedule.due_at, call_about_refund, refund);
}

static struct attempt *find_attempt(const char *id) {
    EACH (attempt, world.attempts)
        if (same((*attempt)->id, id))
            return *attempt;
    return NULL;
}

static struct refund *find_refund(const char *id) {
    EACH (refund, world.refunds)
        if (same((*refund)->id, id))
            return *refund;
    return NULL;
}

static struct attempt *add_attempt(const char *id, uint64_t order_id) {
    REQUIRE(is_payment_or_refund_id(id), "no provider takes the id %s", id);
    struct attempt *attempt = ARENA_NEW(&world.arena, struct attempt, id, order_id, .currency = "", .pay_url = "");
    ADD(world.attempts, attempt);
    return attempt;
}

static void open_attempt(const OpenAttempt *open) {
    if (find_attempt(open->payment_id))
        return;
    struct attempt *attempt = add_attempt(open->payment_id, open->order_id);
    attempt->amount = open->amount;
    attempt->currency = open->currency;
    attempt->expires_at = open->expires_at;
    attempt_changed(attempt, attempt_begin(attempt, !same(open->provider, "withdrawn"), world.now));
}

static void close_attempt(const CloseAttempt *close) {
    struct attempt *attempt = find_attempt(close->payment_id);
    if (!attempt)
        attempt = add_attempt(close->payment_id, close->order_id);
    attempt_changed(attempt, attempt_ask_to_close(attempt, world.now));
}

static void add_refund(const SendRefund *send) {
    REQUIRE(is_payment_or_refund_id(send->refund_id) && send->amount > 0, "refund %s is unfit", send->refund_id);
    if (find_refund(send->refund_id))
        return;
    struct refund *refund =
        ARENA_NEW(&world.arena, struct refund, send->refund_id, send->order_id, .reference = send->reference,
                  .amount = send->amount, .is_automatic = send->automatic, .schedule.due_at = world.now);
    ADD(world.refunds, refund);
    refund_changed(refund, (struct refund_effects){0});
}

static void review_payments(const ReviewPayments *review) {
    for (size_t i = 0; i < review->n_payment_ids; i++) {
        struct attempt *attempt = find_attempt(review->payment_ids[i]);
        if (attempt && review->ask_provider)
            attempt_recheck(attempt, world.now);
        if (attempt)
            attempt_changed(attempt, attempt_effects_so_far(attempt));
    }
    for (size_t i = 0; i < review->n_refund_ids; i++) {
        struct refund *refund = find_refund(review->refund_ids[i]);
        if (refund && review->ask_provider)
            refund_recheck(refund, world.now);
        if (refund)
            refund_changed(refund, refund_effects_so_far(refund));
    }
}

void payments_receive(void *subject) {
    const Item *item = subject;
    if (item->kind_case == ITEM__KIND_OPEN_ATTEMPT)
        open_attempt(item->open_attempt);
    else if (item->kind_case == ITEM__KIND_CLOSE_ATTEMPT)
        close_attempt(item->close_attempt);
    else if (item->kind_case == ITEM__KIND_SEND_REFUND)
        add_refund(item->send_refund);
    else if (item->kind_case == ITEM__KIND_REVIEW_PAYMENTS)
        review_payments(item->review_payments);
    else
        ADD(world.queued, item->raise_exception->exception->reference);
}

void payments_hear_of_attempt(void *subject) {
    const struct attempt_update *news = subject;
    struct attempt *attempt = find_attempt(news->id);
    attempt_changed(attempt, attempt_apply_update(&world.arena, attempt, news, world.now));
}

void payments_hear_of_refund(void *subject) {
    const struct refund_update *news = subject;
    struct refund *refund = find_refund(news->id);
    refund_changed(refund, refund_apply_update(refund, news, world.now));
}
