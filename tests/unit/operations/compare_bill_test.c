#include "tests/support/unit.h"
#include "tools/operations/reconcile/compare/compare.h"

#define DAY DAYS(20000)
#define NOON (DAY + HOURS(12))

static struct bill_review review;
static struct bill_group group;

static void given_bill(const char *kind) {
    const struct bill_format *its = bill_format_of(kind);
    const int64_t day = bill_day_of(its, NOON);
    review = (struct bill_review){kind, its, day, DAY + DAYS(2), DAY + DAYS(2), .compared_since = day};
    group = (struct bill_group){0};
}

static struct money *booked(const char *refund_id, int64_t begun_at, int64_t booked_at) {
    LIST_ADD(test_arena, group.booked,
             (struct money){{7, review.provider, "P7_1", refund_id, "ch_1", 500, "EUR"},
                            REFUND__STATUS__SUCCEEDED,
                            .begun_at = begun_at,
                            .booked_at = booked_at});
    return &group.booked.at[group.booked.count - 1];
}

static struct billed *billed(enum movement movement, const char *refund_id) {
    static const struct attempt_state ended = {7};
    const bool has_ids = !review.format->lacks_our_ids;
    LIST_ADD(test_arena, group.rows,
             (struct billed){{2, movement, has_ids ? "P7_1" : "", refund_id, "ch_1", "", 500, "EUR", NOON},
                             has_ids ? &ended : NULL});
    return &group.rows.at[group.rows.count - 1];
}

static const char *found(void) {
    SCOPED(findings) findings = {0};
    review.matches.count = 0;
    compare_bill_group(test_arena, &review, &group, &findings);
    GString *kinds = arena_string(test_arena);
    EACH (finding, findings.list)
        g_string_append_printf(kinds, "%s%s", kinds->len ? " " : "", finding_kind_name(finding->kind));
    return kinds->str;
}

UNIT(money_that_no_bill_lists_is_missed_on_exactly_one_day) {
    const char *const kinds[] = {"generic", "alipay"};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        for (int64_t at = DAY - DAYS(1); at < DAY + DAYS(1); at += SECONDS(150)) {
            given_bill(kinds[i]);
            booked("", at - MINUTES(20), at);
            review.compared_since = review.day - DAYS(3);
            int missed = 0;
            for (review.day -= DAYS(2); review.day < DAY + DAYS(3); review.day += DAYS(1)) {
                if (!*found())
                    continue;
                missed++;
                ck_assert_int_ge(review.day, bill_day_of(review.format, at + MINUTES(4)));
            }
            ck_assert_int_eq(missed, 1);
        }
    }
}

UNIT(money_that_began_the_day_before_waits_for_that_days_bill) {
    given_bill("generic");
    struct money *charge = booked("", DAY - MINUTES(10), DAY + MINUTES(10));
    ck_assert_str_eq(found(), "");
    ck_assert_int_eq(review.undecided, 1);
    review.compared_since = DAY - DAYS(1);
    ck_assert_str_eq(found(), "charge_not_billed");
    charge->was_matched = true;
    ck_assert_str_eq(found(), "");
}

UNIT(only_money_that_another_day_will_look_for_is_remembered) {
    given_bill("generic");
    struct money *charge = booked("", NOON, NOON);
    billed(MOVEMENT_CHARGE, "");
    ck_assert(!*found() && review.matches.count == 0);
    charge->booked_at = DAY + DAYS(1) + HOURS(6);
    ck_assert(!*found() && review.matches.count == 1);
}

UNIT(money_that_is_newer_than_the_bill_is_not_missed) {
    given_bill("generic");
    booked("", NOON, NOON);
    review.complete_until = NOON;
    ck_assert_str_eq(found(), "");
    review.complete_until = NOON + 1;
    ck_assert_str_eq(found(), "charge_not_billed");
}

UNIT(a_charge_that_is_still_polled_for_is_in_flight_for_an_hour) {
    given_bill("generic");
    struct billed *charge = billed(MOVEMENT_CHARGE, "");
    review.now = NOON + MINUTES(59);
    ck_assert_str_eq(found(), "charge_not_booked");
    charge->attempt = &(struct attempt_state){7, .is_live = true};
    ck_assert(!*found() && review.in_flight == 1 && review.matches.count == 1);
    review.now = NOON + MINUTES(61);
    ck_assert_str_eq(found(), "charge_not_booked");
    charge->attempt = NULL;
    ck_assert_str_eq(found(), "unknown_payment");

    given_bill("stripe");
    billed(MOVEMENT_CHARGE, "");
    ck_assert_str_eq(found(), "charge_not_booked");
    review.now = NOON + MINUTES(1);
    ck_assert_str_eq(found(), "");
}

UNIT(a_listed_refund_may_be_pending_and_at_some_providers_may_have_failed) {
    const char *const kinds[] = {"generic", "alipay", "stripe", "wechat"};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        given_bill(kinds[i]);
        struct money *refund = booked("R7_1", NOON, 0);
        refund->status = REFUND__STATUS__PENDING;
        ck_assert_str_eq(found(), "");
        billed(MOVEMENT_REFUND, "R7_1");
        ck_assert_str_eq(found(), "");
        refund->status = REFUND__STATUS__FAILED;
        refund->booked_at = NOON;
        ck_assert_str_eq(found(), i < 2 ? "refund_paid_after_failure" : "");
    }
}

UNIT(refunds_without_our_ids_are_paired_one_to_one_within_their_day) {
    given_bill("stripe");
    booked("R7_1", NOON - DAYS(3), NOON - DAYS(3));
    booked("R7_2", NOON, NOON)->status = REFUND__STATUS__FAILED;
    booked("R7_3", NOON, NOON);
    booked("R7_4", NOON, NOON);
    billed(MOVEMENT_REFUND, "");
    ck_assert_str_eq(found(), "refund_not_billed");
    billed(MOVEMENT_REFUND, "");
    ck_assert_str_eq(found(), "");
    billed(MOVEMENT_REFUND, "");
    ck_assert_str_eq(found(), "");
    billed(MOVEMENT_REFUND, "");
    ck_assert_str_eq(found(), "refund_not_booked");
}

UNIT(a_bounce_must_be_booked) {
    given_bill("generic");
    billed(MOVEMENT_BOUNCE, "R7_1");
    ck_assert_str_eq(found(), "bounce_not_booked");
    struct money *refund = booked("R7_1", NOON - DAYS(9), NOON - DAYS(9));
    ck_assert_str_eq(found(), "bounce_not_booked");
    refund->status = REFUND__STATUS__BOUNCED;
    ck_assert_str_eq(found(), "");
}

UNIT(another_currency_is_another_amount) {
    given_bill("generic");
    booked("", NOON, NOON);
    billed(MOVEMENT_CHARGE, "")->row.currency = "USD";
    ck_assert_str_eq(found(), "bill_amount");
}
