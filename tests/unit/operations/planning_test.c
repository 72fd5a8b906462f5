#include "tests/support/unit.h"
#include "tools/operations/shard/planning.h"

static uint64_t shards(const char *text) {
    uint64_t set = 0;
    struct error err;
    ck_assert_msg(!*text || shards_parse(text, &set, &err), "%s", err.message);
    return set;
}

/* Each database's shards, from database 0 on; "-" is one that has no URL. */
#define MAP(...) map_of((const char *const[]){__VA_ARGS__, NULL})
static const struct shard_map *map_of(const char *const *served) {
    struct shard_map *map = arena_alloc(test_arena, sizeof *map);
    for (size_t i = 0; served[i]; i++) {
        map->has_database[i] = *served[i] != '-';
        map->served[i] = map->has_database[i] ? shards(served[i]) : 0;
    }
    return map;
}

static const char *shown(transfer_list transfers) {
    GString *text = arena_string(test_arena);
    EACH (each, transfers)
        g_string_append_printf(text, "%s: %u>%u. ", shards_format(test_arena, each->shards), each->from, each->to);
    return g_strchomp(text->str);
}

UNIT(shards_are_written_as_runs) {
    ck_assert_uint_eq(shards("0-2,4"), 0x17);
    ck_assert_str_eq(shards_format(test_arena, shards("63,5,0-3,2-4,7,9-10")), "0-5,7,9-10,63");
    ck_assert_str_eq(shards_format(test_arena, UINT64_MAX), "0-63");
    ck_assert_str_eq(shards_format(test_arena, 0), "none");
    ck_assert_str_eq(shards_as_bigint(test_arena, shards("0-63")), "-1");
}

UNIT(what_is_no_list_of_shards_is_refused) {
    const char *const texts[] = {"", "64", "0-64", "-1", "1-", "5-4", "1,", ",", "1-2-3", " 1", "0x1", "all", "1.5"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        ck_assert_msg(!shards_parse(texts[i], &(uint64_t){0}, &(struct error){0}), "took \"%s\"", texts[i]);
}

UNIT(gaps_and_overlaps_in_a_map_are_found) {
    ck_assert_uint_eq(map_unserved(MAP("0-30", "33-63")), shards("31-32"));
    ck_assert_uint_eq(map_served_twice(MAP("0-30", "31-63", "5,40")), shards("5,40"));
    ck_assert_uint_eq(map_unserved(MAP("0-31", "32-63")) | map_served_twice(MAP("0-31", "32-63")), 0);
}

UNIT(chosen_shards_come_from_wherever_they_are) {
    const struct shard_map *map = MAP("0-19", "20-39", "40-63");
    ck_assert_str_eq(shown(transfers_to(test_arena, map, shards("18-41"), 1)), "18-19: 0>1. 40-41: 2>1.");
    ck_assert_str_eq(shown(transfers_to(test_arena, map, shards("20"), 1)), "");
}

UNIT(new_databases_get_runs_of_shards) {
    ck_assert_str_eq(shown(transfers_to_balance(test_arena, MAP("0-63", ""))), "32-63: 0>1.");
    ck_assert_str_eq(shown(transfers_to_balance(test_arena, MAP("0-63", "", "-", ""))), "43-63: 0>3. 22-42: 0>1.");
    ck_assert_str_eq(shown(transfers_to_balance(test_arena, MAP("0-31", "32-63", ""))), "22-31: 0>2. 53-63: 1>2.");
    ck_assert_str_eq(shown(transfers_to_balance(test_arena, MAP("0-20", "21-41", "42-63"))), "");
}

UNIT(any_map_is_balanced_and_no_database_both_gives_and_takes) {
    g_autoptr(GRand) random = g_rand_new_with_seed(8);
    for (int round = 0; round < 2000; round++) {
        const int databases = 1 + round % MAX_ORDER_DATABASES, used = g_rand_int_range(random, 1, databases + 1);
        struct shard_map map = {0};
        for (int shard = 0; shard < 64; shard++) {
            map.has_database[shard % databases] = true;
            map.served[g_rand_int_range(random, 0, used)] |= UINT64_C(1) << shard;
        }
        unsigned givers = 0, takers = 0;
        const transfer_list transfers = transfers_to_balance(test_arena, &map);
        EACH (each, transfers) {
            ck_assert_uint_eq(map.served[each->from] & each->shards, each->shards);
            map.served[each->from] &= ~each->shards;
            map.served[each->to] |= each->shards;
            const transfer_list rest = {each + 1, transfers.count - (size_t)(each + 1 - transfers.at)};
            ck_assert_str_eq(shown(transfers_to_balance(test_arena, &map)), shown(rest)); /* the plan holds */
            givers |= 1U << each->from;
            takers |= 1U << each->to;
        }
        ck_assert_uint_eq(givers & takers, 0);
        for (int i = 0; i < databases; i++)
            ck_assert_uint_le(shards_count(map.served[i]) - 64 / databases, 1);
        ck_assert_str_eq(shown(transfers_to_balance(test_arena, &map)), "");
    }
}
