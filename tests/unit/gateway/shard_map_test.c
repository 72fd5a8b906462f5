#include "services/gateway/bus/shard_map.h"
#include "tests/support/unit.h"

#define LOW_HALF UINT64_C(0xffffffff)
#define START HOURS(1)

static struct shard_map map;

static void hear(uint32_t database, int64_t version, uint64_t shards, uint64_t frozen, int64_t now) {
    shard_map_update(&map,
                     PB_NEW(test_arena, Ownership, .database = database, .version = version, .shards = shards,
                            .frozen = frozen, .at = clock_now()),
                     now);
}

static void given_two_databases(void) {
    hear(0, 1, LOW_HALF, 0, START);
    hear(1, 1, ~LOW_HALF, 0, START);
}

static bool takes_orders(unsigned shard, int64_t now) {
    return !shard_map_refusal(&map, test_arena, shard, now);
}

UNIT(a_shard_takes_orders_once_its_database_is_heard) {
    hear(1, 1, ~LOW_HALF, 0, START);
    hear(MAX_ORDER_DATABASES, 1, LOW_HALF, 0, START);
    ck_assert(takes_orders(63, START) && !takes_orders(0, START) && !shard_map_is_whole(&map));
    hear(0, 1, LOW_HALF, 0, START);
    ck_assert(takes_orders(0, START) && shard_map_is_whole(&map));
    ck_assert_int_eq(shard_map_home(&map, 31)->number, 0);
    ck_assert_int_eq(shard_map_home(&map, 32)->number, 1);
}

UNIT(a_frozen_shard_takes_orders_again_as_soon_as_its_target_serves_it) {
    given_two_databases();
    hear(0, 2, LOW_HALF - 1, 1, START + 1);
    ck_assert(!takes_orders(0, START + 1) && takes_orders(1, START + 1));
    hear(1, 2, ~LOW_HALF + 1, 0, START + 2);
    hear(0, 2, LOW_HALF - 1, 1, START + 3);
    ck_assert(takes_orders(0, START + 3));
    ck_assert_int_eq(shard_map_home(&map, 0)->number, 1);
}

UNIT(a_source_that_fell_silent_before_its_freeze_was_heard_loses_the_shard) {
    given_two_databases();
    hear(1, 2, ~LOW_HALF + 1, 0, START + SECONDS(9));
    ck_assert(takes_orders(0, START + SECONDS(9)) && !takes_orders(1, START + SECONDS(9)));
    ck_assert_int_eq(shard_map_home(&map, 0)->number, 1);
}

UNIT(an_older_version_counts_only_when_the_newer_is_heard_no_more) {
    hear(0, 5, LOW_HALF, 0, START);
    hear(0, 4, ALL_SHARDS, 0, START + SECONDS(1));
    ck_assert(!takes_orders(63, START + SECONDS(1)));
    hear(0, 4, ALL_SHARDS, 0, START + SECONDS(2));
    ck_assert(takes_orders(63, START + SECONDS(2)));
}

UNIT(a_silent_database_is_cut_off_only_while_another_speaks) {
    given_two_databases();
    hear(0, 1, LOW_HALF, 0, START + 200);
    for (int64_t now = START + 200; now < START + SECONDS(5); now += 50)
        ck_assert(takes_orders(0, now) && takes_orders(63, now));
    hear(0, 1, LOW_HALF, 0, START + SECONDS(5));
    ck_assert(takes_orders(0, START + SECONDS(5)) && !takes_orders(63, START + SECONDS(5)));
}

UNIT(only_a_database_without_shards_is_ever_forgotten) {
    given_two_databases();
    hear(2, 1, 0, 0, START);
    ck_assert(shard_map_knows(&map, 2, START + MINUTES(1)) && !shard_map_knows(&map, 3, START));
    ck_assert(shard_map_knows(&map, 1, START + HOURS(1)) && !shard_map_knows(&map, 2, START + HOURS(1)));
}
