#include "common/base/clock.h"
#include "services/payment-callback/rules/rules.h"
#include "tests/support/unit.h"

#define PAY_URL "https://pay.example/1"

static int64_t now = SECONDS(1800000000);
static const struct attempt_update open_news = {"p1", ATTEMPT_OPEN, PAY_URL};
static const struct attempt_update closed_news = {"p1", ATTEMPT_CLOSED, PAY_URL};
static const struct attempt_update failed_news = {"p1", ATTEMPT_FAILED, ""};

static struct attempt_update paid_news(const char *reference) {
    struct attempt_update news = {"p1", ATTEMPT_PAID, ""};
    LIST_ADD(test_arena, news.charges, (struct charge){reference, 1000, "EUR"});
    return news;
}

static void expect_silence(struct attempt_effects effects) {
    ck_assert(!effects.opened && !effects.ended_unpaid && effects.new_charges == 0);
}

static struct attempt_effects hear(struct attempt *attempt, struct attempt_update news) {
    return attempt_apply_update(test_arena, attempt, &news, now);
}

/* Moves the clock to the next call, and leases the attempt as the SQL does. */
static struct result begin_call(struct attempt *attempt, enum operation expected) {
    ck_assert_int_ne(attempt->schedule.due_at, 0);
    now = MAX(now, attempt->schedule.due_at);
    ck_assert_int_eq(attempt_next_operation(attempt, now), expected);
    attempt->schedule.is_leased = true;
    return (struct result){expected, ++attempt->schedule.calls};
}

static struct attempt_effects end_call(struct attempt *attempt, struct result call, enum outcome outcome) {
    call.outcome = outcome;
    return attempt_after_call(test_arena, attempt, &call, now);
}

static struct attempt_effects answer(struct attempt *attempt, struct result call, struct attempt_update news) {
    call.attempt = news;
    return end_call(attempt, call, OUTCOME_ANSWERED);
}

static struct attempt *new_attempt(void) {
    struct attempt *attempt =
        ARENA_NEW(test_arena, struct attempt, "p1", .pay_url = "", .expires_at = now + MINUTES(15));
    expect_silence(attempt_begin(attempt, true, 0, now));
    return attempt;
}

static struct attempt *open_attempt(void) {
    struct attempt *attempt = new_attempt();
    ck_assert(answer(attempt, begin_call(attempt, OPERATION_CREATE), open_news).opened);
    return attempt;
}

UNIT(an_open_attempt_is_polled_after_some_seconds_and_then_less_often) {
    struct attempt *attempt = open_attempt();
    const int64_t first_gap = attempt->schedule.due_at - now;
    ck_assert_int_ge(first_gap, SECONDS(3));
    expect_silence(answer(attempt, begin_call(attempt, OPERATION_QUERY), open_news));
    ck_assert_int_gt(attempt->schedule.due_at - now, first_gap);
    ck_assert_uint_eq(answer(attempt, begin_call(attempt, OPERATION_QUERY), paid_news("c1")).new_charges, 1);
}
END_TEST

UNIT(an_attempt_at_a_provider_that_is_not_on_offer_fails_without_a_call) {
    struct attempt attempt = {"p1", .pay_url = ""};
    ck_assert(attempt_begin(&attempt, false, 0, now).ended_unpaid);
    ck_assert_int_eq(attempt.status, ATTEMPT_FAILED);
    ck_assert_int_eq(attempt.schedule.due_at, 0);
}
END_TEST

UNIT(a_refused_create_fails_the_attempt) {
    struct attempt *attempt = new_attempt();
    ck_assert(end_call(attempt, begin_call(attempt, OPERATION_CREATE), OUTCOME_REFUSED).ended_unpaid);
    ck_assert_int_eq(attempt->status, ATTEMPT_FAILED);
}
END_TEST

UNIT(an_unanswered_create_is_repeated_until_the_attempt_expires_and_is_then_closed) {
    struct attempt *attempt = new_attempt();
    while (attempt->schedule.due_at < attempt->expires_at)
        expect_silence(end_call(attempt, begin_call(attempt, OPERATION_CREATE), OUTCOME_UNKNOWN));
    ck_assert_int_gt(attempt->schedule.calls, 100);
    const struct attempt_effects effects = answer(attempt, begin_call(attempt, OPERATION_CLOSE), closed_news);
    ck_assert(effects.ended_unpaid && !effects.opened);
}
END_TEST

UNIT(an_attempt_that_was_never_sent_closes_without_a_call) {
    struct attempt *attempt = new_attempt();
    ck_assert(attempt_ask_to_close(attempt, now).ended_unpaid);
    ck_assert_int_eq(attempt->status, ATTEMPT_CLOSED);
    ck_assert_int_eq(attempt->schedule.due_at, 0);
}
END_TEST

UNIT(a_close_goes_to_the_provider_whatever_becomes_of_a_create_in_flight) {
    for (enum outcome outcome = OUTCOME_UNKNOWN; outcome <= OUTCOME_REFUSED; outcome++) {
        struct attempt *attempt = new_attempt();
        struct result create = begin_call(attempt, OPERATION_CREATE);
        create.attempt = open_news;
        expect_silence(attempt_ask_to_close(attempt, now));
        ck_assert(!end_call(attempt, create, outcome).ended_unpaid);
        ck_assert_int_eq(attempt->schedule.due_at, now);
        ck_assert(answer(attempt, begin_call(attempt, OPERATION_CLOSE), closed_news).ended_unpaid);
    }
}
END_TEST

UNIT(a_close_is_repeated_until_the_attempt_has_ended) {
    struct attempt *attempt = open_attempt();
    expect_silence(attempt_ask_to_close(attempt, now));
    for (int tries = 0; tries < 1000; tries++) {
        const struct result close = begin_call(attempt, OPERATION_CLOSE);
        expect_silence(tries % 2 ? answer(attempt, close, open_news) : end_call(attempt, close, OUTCOME_UNKNOWN));
        ck_assert_int_gt(attempt->schedule.due_at, now);
        ck_assert_int_le(attempt->schedule.due_at - now, SECONDS(tries < 100 ? 3 : 30));
    }
    ck_assert(answer(attempt, begin_call(attempt, OPERATION_CLOSE), closed_news).ended_unpaid);
    ck_assert(attempt_ask_to_close(attempt, now).ended_unpaid); /* a repeat is answered too */
}
END_TEST

UNIT(a_close_that_finds_money_reports_the_charge_and_never_an_end) {
    struct attempt *attempt = open_attempt();
    attempt_ask_to_close(attempt, now);
    const struct attempt_effects effects = answer(attempt, begin_call(attempt, OPERATION_CLOSE), paid_news("c1"));
    ck_assert(effects.new_charges == 1 && !effects.ended_unpaid);
    expect_silence(attempt_ask_to_close(attempt, now));
    expect_silence(hear(attempt, failed_news));
    expect_silence(hear(attempt, closed_news));
    ck_assert_int_eq(attempt->status, ATTEMPT_PAID);
}
END_TEST

UNIT(each_charge_is_reported_once) {
    struct attempt *attempt = open_attempt();
    ck_assert_uint_eq(hear(attempt, paid_news("c1")).new_charges, 1);
    expect_silence(hear(attempt, paid_news("c1")));
    struct attempt_update both = paid_news("c2");
    LIST_ADD(test_arena, both.charges, (struct charge){"c1", 1000, "EUR"});
    LIST_ADD(test_arena, both.charges, (struct charge){"c2", 1000, "EUR"});
    ck_assert_uint_eq(hear(attempt, both).new_charges, 1);
    ck_assert_str_eq(attempt->charges.at[1].reference, "c2");
}
END_TEST

UNIT(an_answer_that_a_callback_overtook_still_opens_the_attempt) {
    struct attempt *attempt = new_attempt();
    const struct result create = begin_call(attempt, OPERATION_CREATE);
    ck_assert_uint_eq(hear(attempt, paid_news("c1")).new_charges, 1);
    ck_assert(answer(attempt, create, open_news).opened);
    ck_assert_str_eq(attempt->pay_url, PAY_URL);
    ck_assert_int_eq(attempt->status, ATTEMPT_PAID);
}
END_TEST

UNIT(an_ended_attempt_is_checked_a_few_times_and_late_money_still_counts) {
    struct attempt *attempt = open_attempt();
    ck_assert(hear(attempt, failed_news).ended_unpaid);
    expect_silence(hear(attempt, closed_news));
    for (int checks = 0; checks < 4; checks++)
        expect_silence(answer(attempt, begin_call(attempt, OPERATION_QUERY), failed_news));
    ck_assert_int_eq(attempt->schedule.due_at, 0);
    ck_assert_uint_eq(hear(attempt, paid_news("c1")).new_charges, 1);
    ck_assert_int_eq(attempt->status, ATTEMPT_PAID);
}
END_TEST

UNIT(checks_of_an_ended_attempt_stop_even_if_the_provider_never_answers) {
    struct attempt *attempt = open_attempt();
    hear(attempt, closed_news);
    for (int tries = 0; tries < 40; tries++)
        expect_silence(end_call(attempt, begin_call(attempt, OPERATION_QUERY), OUTCOME_UNKNOWN));
    ck_assert_int_eq(attempt->schedule.due_at, 0);
}
END_TEST

UNIT(a_call_whose_lease_was_taken_over_decides_nothing) {
    struct attempt *attempt = new_attempt();
    const struct result first = begin_call(attempt, OPERATION_CREATE);
    const struct result second = begin_call(attempt, OPERATION_CREATE);
    expect_silence(end_call(attempt, first, OUTCOME_REFUSED));
    ck_assert(attempt->schedule.is_leased);
    ck_assert(answer(attempt, second, open_news).opened);
}
END_TEST

UNIT(ids_are_short_and_safe_in_a_url) {
    ck_assert(is_payment_or_refund_id("Az09_678901234567890123456789012"));
    const char *const others[] = {"", "Az09_6789012345678901234567890123", "../close", "a-b", "a?b", "é"};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        ck_assert(!is_payment_or_refund_id(others[i]));
}
END_TEST

UNIT(rechecks_are_made_at_once_and_do_not_use_up_the_late_checks) {
    struct attempt *attempt = open_attempt();
    hear(attempt, closed_news);
    for (int i = 0; i < 10; i++) {
        attempt_recheck(attempt, now);
        ck_assert_int_eq(attempt->schedule.due_at, now);
        const struct result call = begin_call(attempt, OPERATION_QUERY);
        attempt_recheck(attempt, now - 1);
        ck_assert(attempt->schedule.is_leased);
        expect_silence(answer(attempt, call, closed_news));
        ck_assert_int_gt(attempt->schedule.due_at, now);
    }
}
END_TEST

UNIT(a_recheck_does_not_ask_about_an_attempt_that_the_provider_never_heard_of) {
    struct attempt *attempt = new_attempt();
    attempt_ask_to_close(attempt, now);
    attempt_recheck(attempt, now);
    ck_assert_int_eq(attempt->schedule.due_at, 0);
}
END_TEST

UNIT(a_recap_does_not_give_out_the_page_of_a_closed_attempt) {
    struct attempt *attempt = open_attempt();
    ck_assert(attempt_effects_so_far(attempt).opened && !attempt_effects_so_far(attempt).ended_unpaid);
    hear(attempt, closed_news);
    ck_assert(!attempt_effects_so_far(attempt).opened && attempt_effects_so_far(attempt).ended_unpaid);
}
END_TEST
