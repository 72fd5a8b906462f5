#include "common/base/clock.h"
#include "common/base/random.h"
#include "tests/support/unit.h"

#define NEW_YEAR_2026 SECONDS(1767225600)

static int64_t time_of(const char *text) {
    int64_t time = 0;
    return time_parse(text, &time) ? time : -1;
}

static int64_t duration_of(const char *text) {
    int64_t duration = 0;
    return duration_parse(text, &duration) ? duration : -1;
}

static void expect_shown(struct short_text shown, const char *expected) {
    ck_assert_str_eq(shown.text, expected);
}

UNIT(times_are_shown_in_utc_with_milliseconds) {
    expect_shown(time_format(0), "1970-01-01T00:00:00.000Z");
    expect_shown(time_format(NEW_YEAR_2026 - 1), "2025-12-31T23:59:59.999Z");
    expect_shown(time_format(NEW_YEAR_2026 + 120), "2026-01-01T00:00:00.120Z");
    expect_shown(time_format(NEW_YEAR_2026 + 7), "2026-01-01T00:00:00.007Z");
    expect_shown(time_format(-1), "1970-01-01T00:00:00.000Z");
    ck_assert(g_str_has_prefix(time_format(INT64_MAX).text, "9999-12-31T23:59:59."));
}
END_TEST

UNIT(a_shown_time_reads_back_whatever_was_shown_before) {
    for (int64_t i = 0; i < 2000; i++) {
        const int64_t time = NEW_YEAR_2026 + i * 7919 % 30011;
        ck_assert_int_eq(time_of(time_format(time).text), time);
    }
}
END_TEST

UNIT(a_time_may_have_any_offset_and_precision) {
    ck_assert_int_eq(time_of("2026-01-01T05:45:00+05:45"), NEW_YEAR_2026);
    ck_assert_int_eq(time_of("2025-12-31T16:00:00-08:00"), NEW_YEAR_2026);
    ck_assert_int_eq(time_of("2026-01-01t00:00:00.5z"), NEW_YEAR_2026 + 500);
    ck_assert_int_eq(time_of("2026-01-01T00:00:00.123456789Z"), NEW_YEAR_2026 + 123);
}
END_TEST

UNIT(a_time_without_an_offset_or_outside_the_calendar_is_refused) {
    const char *const unfit[] = {"",
                                 "tomorrow",
                                 "2026-01-01",
                                 "2026-01-01T00:00:00",
                                 "2026-02-29T00:00:00Z",
                                 "2026-01-01T25:00:00Z",
                                 "1969-12-31T23:59:58Z",
                                 "2026-01-01T00:00:00Z and more"};
    for (size_t i = 0; i < G_N_ELEMENTS(unfit); i++)
        ck_assert_msg(!time_parse(unfit[i], &(int64_t){0}), "accepted %s", unfit[i]);
}
END_TEST

UNIT(a_duration_is_shown_in_the_largest_unit_that_loses_nothing) {
    const struct {
        const char *text;
        int64_t length;
    } cases[] = {{"1500ms", 1500}, {"90s", 90000}, {"15m", 900000}, {"36h", 129600000}, {"7d", 604800000}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        expect_shown(duration_format(cases[i].length), cases[i].text);
        ck_assert_int_eq(duration_of(cases[i].text), cases[i].length);
    }
}
END_TEST

UNIT(a_duration_is_up_to_ten_digits_and_one_unit) {
    ck_assert_int_eq(duration_of("9999999999d"), DAYS(9999999999));
    const char *const unfit[] = {"", "5", "s", "-5s", "+5s", "1.5s", " 5s", "5 s", "5S", "1m30s", "10000000000ms"};
    for (size_t i = 0; i < G_N_ELEMENTS(unfit); i++)
        ck_assert_msg(duration_of(unfit[i]) == -1, "accepted %s", unfit[i]);
}
END_TEST

UNIT(a_backoff_doubles_up_to_its_bound_less_a_quarter_at_most) {
    const int64_t failures[] = {0, 1, 4, 5, INT64_MAX}, full[] = {100, 200, 1600, 3000, 3000};
    for (size_t i = 0; i < 100 * G_N_ELEMENTS(full); i++) {
        const size_t at = i % G_N_ELEMENTS(full);
        const int64_t pause = backoff(100, 3000, failures[at]);
        ck_assert(pause <= full[at] && pause >= full[at] * 3 / 4);
    }
}
END_TEST
