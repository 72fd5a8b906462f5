#include "common/base/clock.h"
#include "services/gateway/rules/backlog.h"
#include "tests/support/unit.h"

#define DEADLINE SECONDS(30)
#define LONGEST_WAIT SECONDS(5)
enum { STEP_MS = 10 };

/* A gateway in front of a first-come, first-served system. */
struct model {
    struct backlog backlog;
    int64_t now;
    uint64_t admitted, answered;
    LIST(int64_t) admitted_at;
    int64_t longest_wait;
};

static struct model model_start(void) {
    struct model model = {0};
    backlog_init(&model.backlog, 0);
    return model;
}

/* Rates are per second. Returns how many were answered. */
static int64_t run(struct model *model, int64_t duration, int64_t offered, int64_t capacity) {
    const uint64_t answered_before = model->answered;
    model->longest_wait = 0;
    for (const int64_t end = model->now + duration; model->now < end; model->now += STEP_MS) {
        for (int64_t i = 0; i < offered * STEP_MS / 1000 && backlog_has_room(&model->backlog, LONGEST_WAIT); i++) {
            backlog_add(&model->backlog, ++model->admitted, model->now);
            LIST_ADD(test_arena, model->admitted_at, model->now);
        }
        for (int64_t i = 0; i < capacity * STEP_MS / 1000 && model->answered < model->admitted; i++) {
            model->longest_wait = MAX(model->longest_wait, model->now - model->admitted_at.at[model->answered]);
            backlog_answered(&model->backlog, ++model->answered);
        }
        backlog_review(&model->backlog, model->now, DEADLINE);
    }
    return (int64_t)(model->answered - answered_before);
}

UNIT(below_capacity_nothing_is_refused) {
    struct model model = model_start();
    ck_assert_int_eq(run(&model, SECONDS(10), 15000, 20000), 150000);
    backlog_drop(&model.backlog);
}

UNIT(beyond_capacity_the_system_stays_busy_and_waits_stay_bounded) {
    static const int64_t capacities[] = {500, 2000, 20000};
    for (size_t i = 0; i < G_N_ELEMENTS(capacities); i++) {
        struct model model = model_start();
        ck_assert_int_eq(run(&model, SECONDS(30), 10 * capacities[i], capacities[i]), 30 * capacities[i]);
        ck_assert_int_lt(model.longest_wait, DEADLINE);
        ck_assert_int_eq(run(&model, SECONDS(5), 10 * capacities[i], capacities[i]), 5 * capacities[i]);
        ck_assert_int_le(model.longest_wait, LONGEST_WAIT / 2);
        backlog_drop(&model.backlog);
    }
}

UNIT(a_burst_gets_the_whole_queue_also_after_an_overload) {
    struct model model = model_start();
    run(&model, SECONDS(30), 20000, 2000);
    run(&model, SECONDS(15), 1000, 2000);
    run(&model, SECONDS(8), 20000, 2000);
    ck_assert_int_le(llabs(model.longest_wait - LONGEST_WAIT), 500);
    ck_assert_int_le(llabs(backlog_expected_wait(&model.backlog) - LONGEST_WAIT), 500);
    backlog_drop(&model.backlog);
}

UNIT(a_stalled_system_is_offered_little_and_recovers_unaided) {
    struct model model = model_start();
    run(&model, SECONDS(5), 5000, 10000);
    run(&model, SECONDS(60), 5000, 0);
    ck_assert_int_le(backlog_size(&model.backlog), 256);
    run(&model, SECONDS(15), 5000, 10000);
    ck_assert_int_eq(run(&model, SECONDS(1), 5000, 10000), 5000);
    backlog_drop(&model.backlog);
}

UNIT(placements_that_get_no_answer_are_still_sent_again_before_their_deadline) {
    struct model model = model_start();
    run(&model, SECONDS(15), 100, 0);
    ck_assert_int_gt(backlog_expected_wait(&model.backlog), DEADLINE);
    ck_assert_int_lt(backlog_resend_delay(&model.backlog), DEADLINE / 4);
    backlog_drop(&model.backlog);
}

UNIT(a_loss_on_the_bus_does_not_open_a_full_queue) {
    struct model model = model_start();
    run(&model, SECONDS(8), 20000, 2000);
    backlog_doubt(&model.backlog, model.admitted);
    run(&model, SECONDS(1), 20000, 2000);
    ck_assert_int_le((int64_t)(model.admitted - model.answered), 2000 * LONGEST_WAIT / 1000 + 1000);
    backlog_drop(&model.backlog);
}

UNIT(answers_that_were_lost_do_not_keep_the_queue_closed) {
    struct model model = model_start();
    run(&model, SECONDS(8), 20000, 2000);
    model.answered = model.admitted;
    backlog_doubt(&model.backlog, model.admitted);
    run(&model, SECONDS(1), 1000, 2000);
    ck_assert_int_eq(backlog_size(&model.backlog), 0);
    backlog_drop(&model.backlog);
}
