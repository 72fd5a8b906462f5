#include "services/payment-callback/rules/rules.h"

#include "common/base/clock.h"
#include "common/base/random.h"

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

/* A call in flight loses its lease: its news will count, but it no longer decides what comes next. */
static void plan(struct schedule *schedule, int64_t due_at) {
    schedule->due_at = due_at;
    schedule->is_leased = false;
}

static bool holds_lease(const struct schedule *schedule, const struct result *result) {
    return schedule->is_leased && schedule->calls == result->lease;
}

static void plan_retry(struct schedule *schedule, int64_t now) {
    plan(schedule, now + backoff(100, SECONDS(schedule->failures < QUICK_RETRIES ? 3 : 30), schedule->failures));
    schedule->failures++;
}

static bool is_live(const struct attempt *attempt) {
    return attempt->status == ATTEMPT_CREATING || attempt->status == ATTEMPT_OPEN;
}

static int64_t next_check_at(const struct attempt *attempt, int64_t now) {
    const int64_t checks = attempt->schedule.checks;
    if (attempt->schedule.calls == 0) /* the provider has never heard of it */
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
    plan(&attempt->schedule, next_check_at(attempt, now));
}

static struct attempt_effects end_unpaid(struct attempt *attempt, enum attempt_status status, int64_t now) {
    enter(attempt, status, now);
    return (struct attempt_effects){.ended_unpaid = true};
}

struct attempt_effects attempt_begin(struct attempt *attempt, bool is_on_offer, int64_t now) {
    if (!is_on_offer)
        return end_unpaid(attempt, ATTEMPT_FAILED, now);
    plan(&attempt->schedule, now);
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
    plan(&attempt->schedule, now);
    return (struct attempt_effects){0};
}

static bool has_charge(const struct attempt *attempt, const char *reference) {
    EACH (charge, attempt->charges)
        if (strcmp(charge->reference, reference) == 0)
            return true;
    return false;
}

struct attempt_effects attempt_hear(struct arena *arena, struct attempt *attempt, const struct attempt_news *news,
                                    int64_t now) {
    struct attempt_effects effects = {0};
    if (news->remote_id)
        attempt->remote_id = news->remote_id;
    EACH (charge, news->charges) {
        if (!has_charge(attempt, charge->reference)) {
            LIST_ADD(arena, attempt->charges, *charge);
            effects.new_charges++;
        }
    }
    if (effects.new_charges > 0)
        enter(attempt, ATTEMPT_PAID, now);
    else if (is_live(attempt) && (news->status == ATTEMPT_FAILED || news->status == ATTEMPT_CLOSED))
        effects = end_unpaid(attempt, news->status, now);

    /* Also after a callback has overtaken the create's answer, for which a buyer may still be waiting. */
    effects.opened = *news->pay_url && !*attempt->pay_url && attempt->status != ATTEMPT_CLOSED;
    if (effects.opened)
        attempt->pay_url = news->pay_url;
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
        plan(schedule, now + backoff(FIRST_POLL, LONGEST_POLL, schedule->failures));
        schedule->failures++;
        return;
    }
    schedule->failures = 0;
    schedule->checks++;
    plan(schedule, next_check_at(attempt, now));
}

struct attempt_effects attempt_after_call(struct arena *arena, struct attempt *attempt, const struct result *result,
                                          int64_t now) {
    struct attempt_effects effects = {0};
    if (result->outcome == OUTCOME_ANSWERED)
        effects = attempt_hear(arena, attempt, &result->attempt, now);
    if (!holds_lease(&attempt->schedule, result))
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
        plan_retry(&attempt->schedule, now + result->wait);
    return effects;
}

struct attempt_effects attempt_recap(const struct attempt *attempt) {
    return (struct attempt_effects){.opened = attempt->status == ATTEMPT_OPEN,
                                    .new_charges = attempt->charges.count,
                                    .ended_unpaid = !is_live(attempt) && attempt->status != ATTEMPT_PAID,
                                    .is_repeat = true};
}

static void hasten(struct schedule *schedule, int64_t now) {
    if (!schedule->is_leased && (!schedule->due_at || schedule->due_at > now))
        plan(schedule, now);
}

void attempt_recheck(struct attempt *attempt, int64_t now) {
    if (attempt->schedule.calls == 0) /* the provider has never heard of it */
        return;
    attempt->schedule.checks = 0; /* asking now must not use up the late checks */
    hasten(&attempt->schedule, now);
}

static void plan_refund_check(struct refund *refund, int64_t now) {
    const int64_t first = refund->needs_attention ? LONGEST_REFUND_POLL : FIRST_REFUND_POLL;
    refund->schedule.failures = 0;
    plan(&refund->schedule, now + backoff(first, LONGEST_REFUND_POLL, refund->schedule.checks));
    refund->schedule.checks++;
}

static struct refund_effects settle(struct refund *refund, enum refund_status status, const char *reason) {
    /* A bounce implies the success that came before it, even if that news was lost. */
    struct refund_effects effects = {.succeeded = refund->status == REFUND_PENDING && status != REFUND_FAILED,
                                     .failed = status == REFUND_FAILED,
                                     .bounced = status == REFUND_BOUNCED,
                                     .reason = reason};
    if (effects.bounced)
        effects.trouble = TROUBLE_BOUNCED;
    if (effects.failed && refund->is_automatic)
        effects.trouble = TROUBLE_AUTOMATIC_FAILED;
    refund->status = status;
    refund->needs_attention = false;
    plan(&refund->schedule, 0);
    return effects;
}

struct refund_effects refund_hear(struct refund *refund, const struct refund_news *news, int64_t now) {
    static const struct refund_news of_another_amount = {
        .status = REFUND_PENDING, .needs_attention = true, .reason = "It has another amount under this id."};
    if (news->amount && news->amount != refund->amount)
        news = &of_another_amount;
    if (refund->status == REFUND_PENDING && news->status != REFUND_PENDING)
        return settle(refund, news->status, news->reason);
    if (refund->status == REFUND_SUCCEEDED && (news->status == REFUND_BOUNCED || news->status == REFUND_FAILED))
        return settle(refund, REFUND_BOUNCED, news->reason);
    if (refund->status == REFUND_FAILED && news->status == REFUND_SUCCEEDED)
        return (struct refund_effects){.trouble = TROUBLE_PAID_AFTER_FAILURE, .reason = news->reason};
    if (refund->status == REFUND_PENDING && news->needs_attention && !refund->needs_attention) {
        refund->needs_attention = true;
        plan_refund_check(refund, now);
        return (struct refund_effects){.trouble = TROUBLE_NEEDS_ATTENTION, .reason = news->reason};
    }
    return (struct refund_effects){0};
}

struct refund_effects refund_after_call(struct refund *refund, const struct result *result, int64_t now) {
    struct refund_effects effects = {0};
    if (result->outcome == OUTCOME_ANSWERED)
        effects = refund_hear(refund, &result->refund, now);
    if (!holds_lease(&refund->schedule, result))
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
        plan(&refund->schedule, now);
        break;
    case OUTCOME_UNKNOWN:
        plan_retry(&refund->schedule, now + result->wait);
        if (refund->schedule.failures == RETRIES_IN_AN_HOUR || refund->schedule.failures * result->wait >= HOURS(1))
            return (struct refund_effects){.trouble = TROUBLE_UNANSWERED, .reason = result->cause};
        break;
    }
    return effects;
}

struct refund_effects refund_recap(const struct refund *refund) {
    return (struct refund_effects){.succeeded = refund->status == REFUND_SUCCEEDED,
                                   .failed = refund->status == REFUND_FAILED,
                                   .bounced = refund->status == REFUND_BOUNCED,
                                   .is_repeat = true};
}

void refund_recheck(struct refund *refund, int64_t now) {
    if (refund->status == REFUND_PENDING)
        hasten(&refund->schedule, now);
}
