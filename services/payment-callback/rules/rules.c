#include "services/payment-callback/rules/rules.h"

#include "common/base/clock.h"

#include <string.h>

enum {
    MAX_ID_LENGTH = 32,
    QUICK_RETRIES = 100,
    RETRIES_IN_AN_HOUR = 230,
    MAX_TRIES_OF_A_LATE_CHECK = 10,
};

#define FIRST_POLL SECONDS(5)
#define LONGEST_POLL MINUTES(1)
#define CHECK_AFTER_PAID MINUTES(1)
#define FIRST_REFUND_POLL SECONDS(1)
#define LONGEST_REFUND_POLL MINUTES(10)

/* Money can reach an attempt that has ended, and its callback can be lost. */
static const int64_t late_check_gaps[] = {SECONDS(5), MINUTES(1), MINUTES(15), HOURS(6)};

bool is_payment_or_refund_id(const char *text) {
    const size_t length = strspn(text, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_");
    return length > 0 && length <= MAX_ID_LENGTH && !text[length];
}

static int64_t jittered(int64_t gap) {
    return backoff(gap, gap, 0);
}

static void retry_call(struct schedule *schedule, int64_t now) {
    schedule_retry(schedule, now, 100, SECONDS(schedule->failures < QUICK_RETRIES ? 3 : 30));
}

static bool is_live(const struct attempt *attempt) {
    return attempt->status == ATTEMPT_CREATING || attempt->status == ATTEMPT_OPEN;
}

static int64_t next_check_at(const struct attempt *attempt, int64_t now) {
    const int64_t checks = attempt->schedule.checks;
    if (attempt->schedule.calls == 0) /* the provider has never been told of it */
        return 0;
    if (attempt->status == ATTEMPT_OPEN)
        return now + backoff(FIRST_POLL, LONGEST_POLL, checks);
    if (attempt->status == ATTEMPT_PAID)
        return checks == 0 ? now + jittered(CHECK_AFTER_PAID) : 0;
    return checks < (int64_t)G_N_ELEMENTS(late_check_gaps) ? now + jittered(late_check_gaps[checks]) : 0;
}

static void enter(struct attempt *attempt, enum attempt_status status, int64_t now) {
    attempt->status = status;
    if (is_live(attempt) && attempt->close_requested_at) /* the close is planned already */
        return;
    attempt->schedule.failures = attempt->schedule.checks = 0;
    schedule_at(&attempt->schedule, next_check_at(attempt, now));
}

static struct attempt_effects end_unpaid(struct attempt *attempt, enum attempt_status status, int64_t now) {
    enter(attempt, status, now);
    return (struct attempt_effects){.ended_unpaid = true};
}

struct attempt_effects attempt_begin(struct attempt *attempt, bool is_configured, int64_t now) {
    if (!is_configured)
        return end_unpaid(attempt, ATTEMPT_FAILED, now);
    schedule_at(&attempt->schedule, now);
    return (struct attempt_effects){0};
}

struct attempt_effects attempt_ask_to_close(struct attempt *attempt, int64_t now) {
    if (!is_live(attempt))
        return (struct attempt_effects){.ended_unpaid = attempt->status != ATTEMPT_PAID};
    if (attempt->close_requested_at)
        return (struct attempt_effects){0};
    attempt->close_requested_at = now;
    if (attempt->schedule.calls == 0)
        return end_unpaid(attempt, ATTEMPT_CLOSED, now);
    attempt->schedule.failures = 0;
    schedule_at(&attempt->schedule, now);
    return (struct attempt_effects){0};
}

static bool has_charge(const struct attempt *attempt, const char *reference) {
    EACH (charge, attempt->charges)
        if (strcmp(charge->reference, reference) == 0)
            return true;
    return false;
}

struct attempt_effects attempt_apply_update(struct arena *arena, struct attempt *attempt,
                                            const struct attempt_update *update, int64_t now) {
    struct attempt_effects effects = {0};
    if (update->remote_id)
        attempt->remote_id = update->remote_id;
    EACH (charge, update->charges) {
        if (!has_charge(attempt, charge->reference)) {
            LIST_ADD(arena, attempt->charges, *charge);
            effects.new_charges++;
        }
    }
    if (effects.new_charges > 0)
        enter(attempt, ATTEMPT_PAID, now);
    else if (is_live(attempt) && (update->status == ATTEMPT_FAILED || update->status == ATTEMPT_CLOSED))
        effects = end_unpaid(attempt, update->status, now);

    /* Also after a callback has overtaken the create's answer, for which a buyer may still be waiting. */
    effects.opened = *update->pay_url && !*attempt->pay_url && attempt->status != ATTEMPT_CLOSED;
    if (effects.opened)
        attempt->pay_url = update->pay_url;
    if (effects.opened && attempt->status == ATTEMPT_CREATING)
        enter(attempt, ATTEMPT_OPEN, now);
    return effects;
}

enum operation attempt_next_operation(const struct attempt *attempt, int64_t now) {
    if (is_live(attempt) && (attempt->close_requested_at || now >= attempt->expires_at))
        return OPERATION_CLOSE;
    return attempt->status == ATTEMPT_CREATING ? OPERATION_CREATE : OPERATION_QUERY;
}

static void plan_after_query(struct attempt *attempt, enum outcome outcome, int64_t now) {
    struct schedule *schedule = &attempt->schedule;
    if (outcome == OUTCOME_UNKNOWN && (is_live(attempt) || schedule->failures + 1 < MAX_TRIES_OF_A_LATE_CHECK)) {
        schedule_retry(schedule, now, FIRST_POLL, LONGEST_POLL);
        return;
    }
    schedule->failures = 0;
    schedule->checks++;
    schedule_at(schedule, next_check_at(attempt, now));
}

struct attempt_effects attempt_after_call(struct arena *arena, struct attempt *attempt, const struct result *result,
                                          int64_t now) {
    struct attempt_effects effects = {0};
    if (result->outcome == OUTCOME_ANSWERED)
        effects = attempt_apply_update(arena, attempt, &result->attempt, now);
    if (!schedule_is_leased_by(&attempt->schedule, result->lease))
        return effects;
    if (result->operation == OPERATION_CREATE && result->outcome == OUTCOME_REFUSED)
        return end_unpaid(attempt, ATTEMPT_FAILED, now);
    if (result->operation == OPERATION_CLOSE && !attempt->close_requested_at) /* it has expired */
        attempt->close_requested_at = now;
    /* A delayed create may still land, but nobody has its pay_url, and that of a closed attempt is never given out. */
    if (result->operation == OPERATION_CLOSE && result->outcome == OUTCOME_NOT_FOUND && !*attempt->pay_url)
        return end_unpaid(attempt, ATTEMPT_CLOSED, now);
    if (result->operation == OPERATION_QUERY)
        plan_after_query(attempt, result->outcome, now + result->wait);
    else
        retry_call(&attempt->schedule, now + result->wait);
    return effects;
}

struct attempt_effects attempt_effects_so_far(const struct attempt *attempt) {
    return (struct attempt_effects){.opened = attempt->status == ATTEMPT_OPEN,
                                    .new_charges = attempt->charges.count,
                                    .ended_unpaid = !is_live(attempt) && attempt->status != ATTEMPT_PAID,
                                    .is_repeat = true};
}

void attempt_recheck(struct attempt *attempt, int64_t now) {
    if (attempt->schedule.calls == 0) /* the provider has never been told of it */
        return;
    attempt->schedule.checks = 0; /* asking now must not use up the late checks */
    schedule_now(&attempt->schedule, now);
}

static void plan_refund_check(struct refund *refund, int64_t now) {
    const int64_t first = refund->needs_attention ? LONGEST_REFUND_POLL : FIRST_REFUND_POLL;
    refund->schedule.failures = 0;
    schedule_at(&refund->schedule, now + backoff(first, LONGEST_REFUND_POLL, refund->schedule.checks));
    refund->schedule.checks++;
}

static struct refund_effects settle(struct refund *refund, enum refund_status status, const char *reason) {
    /* A bounce implies the success that came before it, even if that update was lost. */
    struct refund_effects effects = {.succeeded = refund->status == REFUND_PENDING && status != REFUND_FAILED,
                                     .failed = status == REFUND_FAILED,
                                     .bounced = status == REFUND_BOUNCED,
                                     .reason = reason};
    if (effects.bounced)
        effects.exception = REFUND_EXCEPTION_BOUNCED;
    if (effects.failed && refund->is_automatic)
        effects.exception = REFUND_EXCEPTION_AUTOMATIC_FAILED;
    refund->status = status;
    refund->needs_attention = false;
    schedule_at(&refund->schedule, 0);
    return effects;
}

struct refund_effects refund_apply_update(struct refund *refund, const struct refund_update *update, int64_t now) {
    static const struct refund_update of_another_amount = {
        .status = REFUND_PENDING, .needs_attention = true, .reason = "It has another amount under this id."};
    if (update->amount && update->amount != refund->amount)
        update = &of_another_amount;
    if (refund->status == REFUND_PENDING && update->status != REFUND_PENDING)
        return settle(refund, update->status, update->reason);
    if (refund->status == REFUND_SUCCEEDED && (update->status == REFUND_BOUNCED || update->status == REFUND_FAILED))
        return settle(refund, REFUND_BOUNCED, update->reason);
    if (refund->status == REFUND_FAILED && update->status == REFUND_SUCCEEDED)
        return (struct refund_effects){.exception = REFUND_EXCEPTION_PAID_AFTER_FAILURE, .reason = update->reason};
    if (refund->status == REFUND_PENDING && update->needs_attention && !refund->needs_attention) {
        refund->needs_attention = true;
        plan_refund_check(refund, now);
        return (struct refund_effects){.exception = REFUND_EXCEPTION_NEEDS_ATTENTION, .reason = update->reason};
    }
    return (struct refund_effects){0};
}

struct refund_effects refund_after_call(struct refund *refund, const struct result *result, int64_t now) {
    struct refund_effects effects = {0};
    if (result->outcome == OUTCOME_ANSWERED)
        effects = refund_apply_update(refund, &result->refund, now);
    if (!schedule_is_leased_by(&refund->schedule, result->lease))
        return effects;
    switch (result->outcome) {
    case OUTCOME_ANSWERED:
        plan_refund_check(refund, now + result->wait);
        break;
    case OUTCOME_REFUSED:
        if (refund->schedule.calls == 1 || refund->schedule.checks > 0)
            return settle(refund, REFUND_FAILED, result->cause);
        plan_refund_check(refund, now + result->wait); /* the cause may be an earlier try that is just landing */
        break;
    case OUTCOME_NOT_FOUND:
        refund->may_have_arrived = false;
        schedule_at(&refund->schedule, now);
        break;
    case OUTCOME_UNKNOWN:
        retry_call(&refund->schedule, now + result->wait);
        if (refund->schedule.failures == RETRIES_IN_AN_HOUR || refund->schedule.failures * result->wait >= HOURS(1))
            return (struct refund_effects){.exception = REFUND_EXCEPTION_UNANSWERED, .reason = result->cause};
        break;
    }
    return effects;
}

struct refund_effects refund_effects_so_far(const struct refund *refund) {
    return (struct refund_effects){.succeeded = refund->status == REFUND_SUCCEEDED,
                                   .failed = refund->status == REFUND_FAILED,
                                   .bounced = refund->status == REFUND_BOUNCED,
                                   .is_repeat = true};
}

void refund_recheck(struct refund *refund, int64_t now) {
    if (refund->status == REFUND_PENDING)
        schedule_now(&refund->schedule, now);
}
