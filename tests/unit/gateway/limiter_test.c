#include "services/gateway/rules/limiter.h"
#include "tests/support/unit.h"

static const struct rate one_a_second = {.interval = 1000, .burst = 5};

UNIT(a_bucket_gives_its_burst_and_then_its_rate) {
    int64_t bucket = 0;
    for (int i = 0; i < 5; i++)
        ck_assert_int_eq(bucket_take(&bucket, one_a_second, 50000), 0);
    ck_assert_int_eq(bucket_take(&bucket, one_a_second, 50000), 1000);
    ck_assert_int_eq(bucket_take(&bucket, one_a_second, 50999), 1);
    ck_assert_int_eq(bucket_take(&bucket, one_a_second, 51000), 0);
    ck_assert_int_eq(bucket_take(&bucket, one_a_second, 51000), 1000);
}

UNIT(a_long_rest_saves_no_more_than_the_burst) {
    int64_t bucket = 0, taken = 0;
    ck_assert_int_eq(bucket_take(&bucket, one_a_second, 1000), 0);
    while (bucket_take(&bucket, one_a_second, 9000000) == 0)
        taken++;
    ck_assert_int_eq(taken, 5);
}

UNIT(a_crowd_larger_than_the_table_does_not_free_a_bot) {
    g_autofree struct limiter *limiter = g_new0(struct limiter, 1);
    const uint64_t bot = 7;
    for (int i = 0; i < 5; i++)
        ck_assert_int_eq(limiter_take(limiter, bot, one_a_second, 50000), 0);
    int64_t refused = 0;
    for (uint64_t buyer = bot + 1; buyer < UINT64_C(4) * LIMITER_SETS * LIMITER_WAYS; buyer++)
        refused += limiter_take(limiter, buyer, one_a_second, 50000) > 0;
    ck_assert_int_eq(refused, 0);
    ck_assert_int_eq(limiter_take(limiter, bot, one_a_second, 50000), 1000);
}
