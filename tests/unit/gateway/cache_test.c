#include "services/gateway/bus/peers.h"
#include "services/gateway/rules/lru.h"
#include "services/gateway/state/cache.h"
#include "tests/support/unit.h"

static bytes word(const char *text) {
    return BYTES(text, strlen(text) + 1);
}

static void put(struct lru *lru, uint64_t id, int64_t version, bytes value, int64_t now) {
    lru_confirm(lru_put(lru, id, version, value, now), now);
}

static const char *cached(struct lru *lru, uint64_t id, int64_t now) {
    const struct lru_entry *entry = lru_get(lru, id, now);
    return entry ? (const char *)entry->data : "nothing";
}

UNIT(an_older_version_never_replaces_a_newer) {
    SCOPED(lru) lru;
    lru_init(&lru, 4096, 1000);
    put(&lru, 1, 3, word("paid"), 1);
    put(&lru, 1, 2, word("paying"), 1);
    ck_assert_str_eq(cached(&lru, 1, 0), "paid");

    put(&lru, 1, 5, BYTES(NULL, 0), 1);
    put(&lru, 1, 4, word("shipping"), 1);
    ck_assert_str_eq(cached(&lru, 1, 0), "nothing");
    put(&lru, 1, 5, word("shipped"), 1);
    ck_assert_str_eq(cached(&lru, 1, 1000), "shipped");
    ck_assert_str_eq(cached(&lru, 1, 1001), "nothing");

    put(&lru, 1, 2, word("restored from a backup"), 1001);
    ck_assert_str_eq(cached(&lru, 1, 1001), "restored from a backup");
}

UNIT(the_budget_holds_and_what_is_read_stays) {
    SCOPED(lru) lru;
    lru_init(&lru, 4096, 1000);
    for (uint64_t id = 1; id <= 1000; id++) {
        put(&lru, id, 1, word("order"), 1);
        ck_assert_uint_le(lru.used, 4096);
        ck_assert_str_eq(cached(&lru, 1, 0), "order");
    }
    ck_assert_str_eq(cached(&lru, 2, 0), "nothing");
    ck_assert_str_eq(cached(&lru, 1000, 0), "order");
}

static void hear_of_order(struct cache *cache, uint64_t call_id) {
    Notice *notice = PB_NEW(test_arena, Notice);
    PB_ADD(test_arena, notice, answers,
           pb_choose(PB_NEW(test_arena, Answer, .call_id = call_id),
                     PB_NEW(test_arena, Order, .id = 42, .version = 2, .accepted_at = 1)));
    cache_take_notice(cache, notice);
}

UNIT(an_answer_that_may_predate_a_lost_announcement_is_not_kept) {
    SCOPED(cache) cache;
    cache_init(&cache, &(uint64_t){10});
    hear_of_order(&cache, 9);
    ck_assert_ptr_nonnull(cache_find_order(&cache, test_arena, 42));

    cache_clear(&cache);
    hear_of_order(&cache, 10);
    ck_assert_ptr_null(cache_find_order(&cache, test_arena, 42));
    hear_of_order(&cache, 11);
    ck_assert_ptr_nonnull(cache_find_order(&cache, test_arena, 42));
}

UNIT(a_late_announcement_is_not_shown_until_an_answer_confirms_it) {
    SCOPED(cache) cache;
    cache_init(&cache, &(uint64_t){10});
    const Order *newer = PB_NEW(test_arena, Order, .id = 42, .version = 3, .accepted_at = 1);
    Notice *notice = PB_NEW(test_arena, Notice);
    PB_ADD(test_arena, notice, announcements,
           PB_NEW(test_arena, Announcement, .kind = ANNOUNCEMENT__KIND__ORDER, .id = 42, .version = 3,
                  .packed = pb_pack(test_arena, newer)));
    cache_take_notice(&cache, notice);
    ck_assert_ptr_null(cache_find_order(&cache, test_arena, 42));

    hear_of_order(&cache, 11);
    ck_assert_int_eq(cache_find_order(&cache, test_arena, 42)->version, 3);
}

static bool shows_gap(struct peers *peers, uint64_t id, uint64_t number) {
    return peers_add_heartbeat(peers, PB_NEW(test_arena, Heartbeat, .id = id, .number = number), 1);
}

UNIT(a_gap_in_the_numbers_shows_a_lost_announcement) {
    struct peers *peers = arena_alloc(test_arena, sizeof *peers);
    ck_assert(!shows_gap(peers, 7, 1) && !shows_gap(peers, 7, 2) && !shows_gap(peers, 7, 2));
    ck_assert(shows_gap(peers, 7, 4));
    ck_assert(!shows_gap(peers, 7, 3) && !shows_gap(peers, 7, 5));
    ck_assert_msg(shows_gap(peers, 8, 2), "a process whose beginning was missed");
    ck_assert_msg(!shows_gap(peers, 9, 0) && !shows_gap(peers, 9, 0), "1.0.0 sends no numbers");
}
