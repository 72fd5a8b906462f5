#include "tests/support/unit.h"
#include "tools/development/load/knee.h"

#define expect_knee(expected_rate, expected_overload, ...)                                                             \
    do {                                                                                                               \
        const struct ramp_stage stages[] = {__VA_ARGS__};                                                              \
        const struct knee knee = knee_find(stages, G_N_ELEMENTS(stages));                                              \
        ck_assert_int_eq(knee.rate, expected_rate);                                                                    \
        ck_assert_int_eq(knee.overload, expected_overload);                                                            \
    } while (0)

UNIT(the_knee_is_the_last_stage_before_latency_turns_up) {
    expect_knee(300, OVERLOAD_LATENCY, {100, 8}, {200, 15}, {300, 60}, {400, 400}, {500, 3000});
}

UNIT(latency_must_grow_by_both_a_factor_and_a_margin) {
    expect_knee(300, OVERLOAD_NONE, {100, 2}, {200, 90}, {300, 100});
    expect_knee(300, OVERLOAD_NONE, {100, 200}, {200, 500}, {300, 790});
}

UNIT(a_slow_first_stage_does_not_set_the_standard) {
    expect_knee(200, OVERLOAD_LATENCY, {100, 900}, {200, 10}, {300, 500}, {400, 800});
}

UNIT(errors_count_above_one_in_a_thousand) {
    expect_knee(300, OVERLOAD_NONE, {100, 8}, {200, 8, 0.001}, {300, 8, 0.001});
    expect_knee(100, OVERLOAD_ERRORS, {100, 8}, {200, 8, 0.0011}, {300, 8, 0.2});
}

UNIT(one_overloaded_stage_is_a_hiccup) {
    expect_knee(100, OVERLOAD_NONE, {100, 8}, {200, 900});
    expect_knee(300, OVERLOAD_NONE, {100, 8}, {200, 900}, {300, 9});
}

UNIT(stages_after_the_knee_change_nothing) {
    expect_knee(100, OVERLOAD_LATENCY, {100, 8}, {200, 900}, {300, 9, 0.5}, {400, 8});
}

UNIT(a_late_generator_is_not_blamed_on_the_system) {
    expect_knee(100, OVERLOAD_GENERATOR, {100, 8}, {200, 900, 0, 0.3}, {300, 2000, 0, 0.6});
}

UNIT(a_ramp_that_starts_too_high_has_no_knee) {
    expect_knee(0, OVERLOAD_ERRORS, {100, 8, 0.5}, {200, 8, 0.7});
}

UNIT(the_advice_is_half_the_knee_and_never_the_zero_that_means_no_limit) {
    ck_assert_int_eq(knee_advised_limit((struct knee){9000}), 4500);
    ck_assert_int_eq(knee_advised_limit((struct knee){1}), 1);
}
