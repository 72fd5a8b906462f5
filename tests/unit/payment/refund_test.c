#include "common/base/clock.h"
#include "services/payment-callback/rules/rules.h"
#include "tests/support/unit.h"

#define NOW SECONDS(1800000000)

static void expect_silence(struct refund_effects effects) {
    ck_assert(!effects.succeeded && !effects.failed && !effects.bounced && effects.exception == REFUND_EXCEPTION_NONE);
}

static struct refund_effects hear(struct refund *refund, enum refund_status status) {
    return refund_apply_update(refund, &(struct refund_update){"r1", status, .reason = ""}, NOW);
}

/* Leases the refund as the SQL does, and ends the call. */
static struct refund_effects call(struct refund *refund, struct result result) {
    refund->schedule.is_leased = refund->may_have_arrived = true;
    result.lease = ++refund->schedule.calls;
    return refund_after_call(refund, &result, NOW);
}

UNIT(an_answer_and_its_callbacks_report_one_success) {
    struct refund refund = {"r1"};
    ck_assert(call(&refund, (struct result){.outcome = OUTCOME_ANSWERED, .refund.status = REFUND_SUCCEEDED}).succeeded);
    ck_assert_int_eq(refund.schedule.due_at, 0);
    expect_silence(hear(&refund, REFUND_SUCCEEDED));
    expect_silence(hear(&refund, REFUND_PENDING));
    ck_assert_int_eq(refund.status, REFUND_SUCCEEDED);
}
END_TEST

UNIT(a_refund_is_sent_again_only_once_the_provider_denies_knowing_it) {
    struct refund refund = {"r1"};
    for (int tries = 0; tries < 3; tries++) {
        expect_silence(call(&refund, (struct result){.outcome = OUTCOME_UNKNOWN}));
        ck_assert(refund.may_have_arrived);
        ck_assert_int_gt(refund.schedule.due_at, NOW);
    }
    expect_silence(call(&refund, (struct result){.outcome = OUTCOME_NOT_FOUND}));
    ck_assert(!refund.may_have_arrived);
    ck_assert_int_eq(refund.schedule.failures, 3); /* so that sending and querying in turn backs off too */
}
END_TEST

UNIT(a_stale_denial_does_not_have_a_refund_sent_again) {
    struct refund refund = {"r1", .may_have_arrived = true, .schedule = {.calls = 3, .is_leased = true}};
    expect_silence(refund_after_call(&refund, &(struct result){OPERATION_QUERY_REFUND, 2, OUTCOME_NOT_FOUND}, NOW));
    ck_assert(refund.may_have_arrived);
}
END_TEST

UNIT(only_an_automatic_refund_troubles_operators_by_failing) {
    struct refund by_staff = {"r1"}, automatic = {"r2", .is_automatic = true};
    const struct refund_effects watched = hear(&by_staff, REFUND_FAILED);
    ck_assert(watched.failed && !watched.succeeded && watched.exception == REFUND_EXCEPTION_NONE);
    const struct refund_effects unwatched =
        call(&automatic, (struct result){.outcome = OUTCOME_REFUSED, .cause = "no"});
    ck_assert(unwatched.failed && unwatched.exception == REFUND_EXCEPTION_AUTOMATIC_FAILED);
    ck_assert_str_eq(unwatched.reason, "no");
}
END_TEST

UNIT(a_failure_after_a_success_is_a_bounce) {
    struct refund refund = {"r1", .status = REFUND_SUCCEEDED};
    const struct refund_effects effects = hear(&refund, REFUND_FAILED);
    ck_assert(effects.bounced && !effects.failed && !effects.succeeded &&
              effects.exception == REFUND_EXCEPTION_BOUNCED);
    expect_silence(hear(&refund, REFUND_BOUNCED));
}
END_TEST

UNIT(a_bounce_that_overtakes_its_success_reports_both) {
    struct refund refund = {"r1"};
    const struct refund_effects effects = hear(&refund, REFUND_BOUNCED);
    ck_assert(effects.succeeded && effects.bounced);
    expect_silence(hear(&refund, REFUND_SUCCEEDED));
    ck_assert_int_eq(refund.status, REFUND_BOUNCED);
}
END_TEST

UNIT(a_refund_that_needs_a_person_stays_pending_and_is_checked_slowly) {
    struct refund refund = {"r1"};
    const struct result held = {.outcome = OUTCOME_ANSWERED, .refund.needs_attention = true};
    ck_assert_int_eq(call(&refund, held).exception, REFUND_EXCEPTION_NEEDS_ATTENTION);
    expect_silence(call(&refund, held));
    ck_assert_int_eq(refund.status, REFUND_PENDING);
    ck_assert_int_ge(refund.schedule.due_at, NOW + SECONDS(30));
    ck_assert(hear(&refund, REFUND_SUCCEEDED).succeeded);
}
END_TEST

UNIT(money_that_leaves_after_a_failure_goes_to_operators) {
    struct refund refund = {"r1", .status = REFUND_FAILED};
    const struct refund_effects effects = hear(&refund, REFUND_SUCCEEDED);
    ck_assert(!effects.succeeded && effects.exception == REFUND_EXCEPTION_PAID_AFTER_FAILURE);
}
END_TEST

UNIT(a_refund_without_an_answer_goes_to_operators_after_about_an_hour_and_is_still_tried) {
    struct refund refund = {"r1"};
    int64_t waited = 0;
    while (waited < DAYS(1) && !call(&refund, (struct result){.outcome = OUTCOME_UNKNOWN}).exception)
        waited += refund.schedule.due_at - NOW;
    ck_assert(waited > MINUTES(45) && waited < MINUTES(75));
    expect_silence(call(&refund, (struct result){.outcome = OUTCOME_UNKNOWN}));
    ck_assert_int_gt(refund.schedule.due_at, NOW);
}
END_TEST

UNIT(long_waits_between_unanswered_calls_do_not_keep_a_refund_from_operators) {
    struct refund refund = {"r1"};
    int64_t waited = 0;
    while (waited < DAYS(1) &&
           !call(&refund, (struct result){.outcome = OUTCOME_UNKNOWN, .wait = MINUTES(1)}).exception)
        waited += refund.schedule.due_at - NOW;
    ck_assert(waited > MINUTES(45) && waited < MINUTES(75));
}
END_TEST

UNIT(a_refund_that_is_refused_when_sent_again_is_looked_for_once_more) {
    struct refund refund = {"r1"};
    const struct result refusal = {.outcome = OUTCOME_REFUSED, .cause = "no", .wait = MINUTES(1)};
    expect_silence(call(&refund, (struct result){.outcome = OUTCOME_UNKNOWN}));
    expect_silence(call(&refund, (struct result){.outcome = OUTCOME_NOT_FOUND}));
    expect_silence(call(&refund, refusal));
    ck_assert(refund.may_have_arrived && refund.schedule.due_at > NOW + MINUTES(1));
    expect_silence(call(&refund, (struct result){.outcome = OUTCOME_NOT_FOUND}));
    ck_assert(call(&refund, refusal).failed);
}
END_TEST
