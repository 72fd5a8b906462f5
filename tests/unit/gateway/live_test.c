#include "services/gateway/state/live.h"
#include "tests/support/unit.h"

#define START SECONDS(1000000)

static void hear(struct live *live, uint64_t process, Reading__Kind kind, size_t series, int64_t value, int64_t now) {
    SCOPED(arena) arena = {0};
    int64_t values[METRIC_MAX_SERIES] = {0};
    values[series] = value;
    Reading *reading = PB_NEW(&arena, Reading, .kind = kind, .series = values, .n_series = METRIC_MAX_SERIES);
    live_add_sample(
        live, PB_NEW(&arena, Pulse, .process_id = process, .service = "order", .readings = &reading, .n_readings = 1),
        now);
}

UNIT(samples_from_around_the_turn_of_a_second_add_up_for_the_second_before) {
    g_autofree struct live *live = g_new0(struct live, 1);
    hear(live, 1, READING__KIND__PLACED, 0, 3, START + 900);
    hear(live, 2, READING__KIND__PLACED, 0, 4, START + 1400);
    hear(live, 1, READING__KIND__PLACED, 0, 50, START + 1900);
    ck_assert_int_eq(live_last_finished(START + 1900), START);
    ck_assert_int_eq(live_second_at(live, START)->placed, 7);

    hear(live, 1, READING__KIND__PLACED, 0, 1, START + SECONDS(LIVE_SECONDS + 1));
    ck_assert_ptr_null(live_second_at(live, START));
    ck_assert_int_eq(live_second_at(live, START + SECONDS(LIVE_SECONDS))->placed, 1);
}

UNIT(gateways_queues_add_up_and_a_shared_outbox_counts_once) {
    g_autofree struct live *live = g_new0(struct live, 1);
    for (uint64_t replica = 1; replica <= 2; replica++)
        hear(live, replica, READING__KIND__QUEUED_ITEMS, 0, 30, START + 1000);
    ck_assert_int_eq(live_second_at(live, START)->longest_queue, 30);
    for (uint64_t replica = 3; replica <= 4; replica++)
        hear(live, replica, READING__KIND__QUEUED_PLACEMENTS, 0, 20, START + 1000);
    ck_assert_int_eq(live_second_at(live, START)->longest_queue, 40);
}

UNIT(percentiles_come_from_the_buckets_of_all_replicas) {
    g_autofree struct live *live = g_new0(struct live, 1);
    ck_assert_int_eq(live_latency(&live->seconds[0], 50), -1);
    hear(live, 1, READING__KIND__LATENCY, 4, 98, START + 1000);
    hear(live, 2, READING__KIND__LATENCY, 14, 2, START + 1000);
    ck_assert_int_eq(live_latency(live_second_at(live, START), 50), 8);
    ck_assert_int_eq(live_latency(live_second_at(live, START), 99), 750);
}

UNIT(a_process_counts_once_until_it_falls_silent) {
    g_autofree struct live *live = g_new0(struct live, 1);
    hear(live, 1, READING__KIND__PLACED, 0, 0, START);
    for (int64_t second = 0; second < 3; second++)
        hear(live, 2, READING__KIND__PLACED, 0, 0, START + SECONDS(second));
    ck_assert_int_eq(live_count_processes(live, "order", START + SECONDS(2)), 2);
    ck_assert_int_eq(live_count_processes(live, "order", START + SECONDS(4)), 1);
    ck_assert_int_eq(live_count_processes(live, "timeout", START + SECONDS(2)), 0);
}
