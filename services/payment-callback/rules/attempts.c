#include "services/payment-callback/rules/rules.h"

#include "common/base/clock.h"

#include <string.h>

enum { MAX_ID_LENGTH = 32, QUICK_RETRIES = 100, MAX_TRIES_OF_A_LATE_CHECK = 10, PERCENT_OF_RATE_USED = 96 };

#define FIRST_POLL SECONDS(5)
#define LONGEST_POLL MINUTES(1)
#define CHECK_AFTER_PAID MINUTES(1)
#define SHORTEST_WAIT_REPORTED 500
#define WAIT_AFTER_LIMIT SECONDS(1)

/* Money can reach an attempt that has ended, and its callback can be lost. */
static const int64_t late_check_gaps[] = {SECONDS(5), MINUTES(1), MINUTES(15), HOURS(6)};

bool is_payment_or_refund_id(const char *text) {
    const size_t length = strspn(text, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_");
    return length > 0 && length <= MAX_ID_LENGTH && !text[length];
}

static int64_t jittered(int64_t gap) {
    return backoff(gap, gap, 0);
}

void retry_call(struct schedule *schedule, int64_t now) {
    schedule_retry(schedule, now, 100, SECONDS(schedule->failures < QUICK_RETRIES ? 3 : 30));
}

/* A little is left over, since calls do not arrive as evenly as they leave. */
int64_t gap_between_calls(int64_t rate) {
    return rate ? (int64_t)G_USEC_PER_SEC * 100 / (rate * PERCENT_OF_RATE_USED) : 0;
}

bool attempt_may_exist(const struct attempt *attempt, int64_t calls) {
    return calls > attempt->refused_calls || *attempt->pay_url;
}

static bool is_live(const struct attempt *attempt) {
    return attempt->status == ATTEMPT_CREATING || attempt->status == ATTEMPT_OPEN;
}

static int64_t next_check_at(const struct attempt *attempt, int64_t now) {
    const int64_t checks = attempt->schedule.checks;
    if (!attempt_may_exist(attempt, attempt->schedule.calls))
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

struct attempt_effects attempt_begin(struct attempt *attempt, bool is_configured, int64_t wait, int64_t now) {
    if (!is_configured)
        return end_unpaid(attempt, ATTEMPT_FAILED, now);
    schedule_at(&attempt->schedule, now);
    return (struct attempt_effects){.expected_at = wait >= SHORTEST_WAIT_REPORTED ? now + wait : 0};
}

struct attempt_effects attempt_ask_to_close(struct attempt *attempt, int64_t now) {
    if (!is_live(attempt))
        return (struct attempt_effects){.ended_unpaid = attempt->status != ATTEMPT_PAID};
    if (attempt->close_requested_at)
        return (struct attempt_effects){0};
    attempt->close_requested_at = now;
    if (!attempt_may_exist(attempt, attempt->schedule.calls))
        return end_unpaid(attempt, ATTEMPT_CLOSED, now);
    attempt->schedule.failures = 0;
    schedule_at(&attempt->schedule, now);
    return (struct attempt_effects){0};
}

const struct charge *attempt_find_charge(const struct attempt *attempt, const char *reference) {
    EACH (charge, attempt->charges)
        if (strcmp(charge->reference, reference) == 0)
            return charge;
    return NULL;
}

struct attempt_effects attempt_apply_update(struct arena *arena, struct attempt *attempt,
                                            const struct attempt_update *update, int64_t now) {
    struct attempt_effects effects = {0};
    if (update->remote_id)
        attempt->remote_id = update->remote_id;
    EACH (charge, update->charges) {
        if (!attempt_find_charge(attempt, charge->reference)) {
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
    if (result->made_nothing && attempt->refused_calls == result->lease - 1)
        attempt->refused_calls = result->lease;
    if (result->outcome == OUTCOME_ANSWERED)
        effects = attempt_apply_update(arena, attempt, &result->attempt, now);
    if (!schedule_is_leased_by(&attempt->schedule, result->lease))
        return effects;
    if (result->operation == OPERATION_CREATE && result->outcome == OUTCOME_REFUSED)
        return end_unpaid(attempt, ATTEMPT_FAILED, now);
    if (result->operation == OPERATION_CREATE &&
        result->is_rate_limited) { /* it keeps its place, and its pool pauses */
        attempt->schedule.failures++;
        schedule_at(&attempt->schedule, attempt->created_at);
        return (struct attempt_effects){.expected_at = now + result->wait + WAIT_AFTER_LIMIT};
    }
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
    if (!attempt_may_exist(attempt, attempt->schedule.calls))
        return;
    attempt->schedule.checks = 0; /* asking now must not use up the late checks */
    schedule_now(&attempt->schedule, now);
}
