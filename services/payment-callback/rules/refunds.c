#include "services/payment-callback/rules/rules.h"

#include "common/base/clock.h"
#include "common/domain/money.h"

#include <string.h>

enum { RETRIES_IN_AN_HOUR = 230, LOOKS_FOR_A_LATE_SEND = 12 };

#define FIRST_REFUND_POLL SECONDS(1)
#define FIRST_POLL_OF_A_HELD_ONE SECONDS(30)
#define LONGEST_REFUND_POLL MINUTES(10)

static void plan_refund_check(struct refund *refund, int64_t now) {
    const int64_t first = refund->needs_attention ? FIRST_POLL_OF_A_HELD_ONE : FIRST_REFUND_POLL;
    refund->schedule.failures = 0;
    schedule_at(&refund->schedule, now + backoff(first, LONGEST_REFUND_POLL, refund->schedule.checks));
    refund->schedule.checks++;
}

static struct refund_effects settle(struct refund *refund, enum refund_status status, const char *reason) {
    /* A bounce implies the success that came before it, even if that update was lost. */
    struct refund_effects effects = {.succeeded = refund->status == REFUND_PENDING && status != REFUND_FAILED,
                                     .failed = status == REFUND_FAILED,
                                     .bounced = status == REFUND_BOUNCED,
                                     .is_unstuck = refund->needs_attention || refund->schedule.calls > 1,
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

struct refund_effects refund_begin(struct refund *refund, int64_t now) {
    refund->needs_attention = strcmp(refund->provider, BY_HAND) == 0;
    if (refund->needs_attention)
        return (struct refund_effects){.exception = REFUND_EXCEPTION_NEEDS_ATTENTION,
                                       .reason = "It was paid by hand. Return the money, then confirm the refund."};
    refund->schedule.failures = refund->schedule.checks = 0;
    schedule_at(&refund->schedule, now);
    return (struct refund_effects){0};
}

/* It is never sent again. If it has been, the provider is watched until it has its own last word. */
static struct refund_effects overrule(struct refund *refund, enum refund_status status, int64_t now) {
    const bool is_watched = refund->status == REFUND_PENDING ? refund->schedule.calls > 0 : refund->schedule.due_at;
    refund->status = status;
    refund->is_overruled = true;
    refund->needs_attention = false;
    refund->may_have_arrived = is_watched;
    refund->schedule.checks = 0;
    schedule_at(&refund->schedule, is_watched ? now : 0);
    return (struct refund_effects){.is_unstuck = true};
}

struct refund_effects refund_instruct(struct refund *refund, SendRefund__Instruction instruction, int64_t number,
                                      int64_t now) {
    if (number <= refund->instruction_number)
        return (struct refund_effects){0};
    refund->instruction_number = number;
    const bool confirms = instruction == SEND_REFUND__INSTRUCTION__CONFIRM;
    if (refund->status != REFUND_PENDING && !refund->is_overruled && !(confirms && refund->status == REFUND_FAILED)) {
        struct refund_effects effects = refund_effects_so_far(refund);
        effects.exception = confirms && refund->status == REFUND_SUCCEEDED ? REFUND_EXCEPTION_PAID_AFTER_CONFIRMING
                                                                           : REFUND_EXCEPTION_NONE;
        return effects;
    }
    if (confirms || instruction == SEND_REFUND__INSTRUCTION__ABANDON)
        return overrule(refund, confirms ? REFUND_SUCCEEDED : REFUND_FAILED, now);
    if (!refund->is_overruled && (instruction == SEND_REFUND__INSTRUCTION__SEND || refund->schedule.is_leased))
        return (struct refund_effects){0};
    refund->status = REFUND_PENDING;
    refund->is_overruled = false;
    return refund_begin(refund, now);
}

static struct refund_effects take_last_word(struct refund *refund, const struct refund_update *update) {
    const bool was_confirmed = refund->status == REFUND_SUCCEEDED;
    if (update->status == REFUND_PENDING)
        return (struct refund_effects){0};
    schedule_at(&refund->schedule, 0);
    if (was_confirmed && update->status != REFUND_SUCCEEDED)
        return (struct refund_effects){0};
    refund->is_overruled = false;
    if (was_confirmed)
        return (struct refund_effects){.exception = REFUND_EXCEPTION_PAID_AFTER_CONFIRMING, .reason = ""};
    if (update->status == REFUND_FAILED)
        return (struct refund_effects){0};
    refund->status = REFUND_PENDING;
    struct refund_effects effects = settle(refund, update->status, update->reason);
    effects.exception = effects.bounced ? effects.exception : REFUND_EXCEPTION_PAID_AFTER_FAILURE;
    return effects;
}

struct refund_effects refund_apply_update(struct refund *refund, const struct refund_update *update, int64_t now) {
    static const struct refund_update of_another_amount = {
        .status = REFUND_PENDING, .needs_attention = true, .reason = "It has another amount under this id."};
    if (update->amount && update->amount != refund->amount)
        update = &of_another_amount;
    if (refund->is_overruled)
        return take_last_word(refund, update);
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
    if (refund->is_overruled && result->outcome != OUTCOME_ANSWERED) {
        plan_refund_check(refund, now + result->wait);
        if (result->outcome == OUTCOME_NOT_FOUND && refund->schedule.checks >= LOOKS_FOR_A_LATE_SEND)
            schedule_at(&refund->schedule, 0);
        return effects;
    }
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
    if (refund->is_overruled) /* the order knows, and may have changed its mind since */
        return (struct refund_effects){0};
    return (struct refund_effects){.reason = "",
                                   .succeeded = refund->status == REFUND_SUCCEEDED,
                                   .failed = refund->status == REFUND_FAILED,
                                   .bounced = refund->status == REFUND_BOUNCED,
                                   .is_repeat = true};
}

void refund_recheck(struct refund *refund, int64_t now) {
    if (refund->schedule.due_at)
        schedule_now(&refund->schedule, now);
}
