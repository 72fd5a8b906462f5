#include "services/gateway/rules/lru.h"
#include "services/gateway/state/cache.h"
#include "tests/support/unit.h"

static bytes word(const char *text) {
    return BYTES(text, strlen(text) + 1);
}

static const char *cached(struct lru *lru, uint64_t id, int64_t now) {
    const struct lru_entry *entry = lru_get(lru, id, now);
    return entry ? (const char *)entry->data : "nothing";
}

UNIT(an_older_version_never_replaces_a_newer) {
    SCOPED(lru) lru;
    lru_init(&lru, 4096, 1000);
    lru_put(&lru, 1, 3, word("paid"), 0);
    lru_put(&lru, 1, 2, word("paying"), 0);
    ck_assert_str_eq(cached(&lru, 1, 0), "paid");

    lru_put(&lru, 1, 5, BYTES(NULL, 0), 0);
    lru_put(&lru, 1, 4, word("shipping"), 0);
    ck_assert_str_eq(cached(&lru, 1, 0), "nothing");
    lru_put(&lru, 1, 5, word("shipped"), 0);
    ck_assert_str_eq(cached(&lru, 1, 999), "shipped");
    ck_assert_str_eq(cached(&lru, 1, 1000), "nothing");
}

UNIT(the_budget_holds_and_what_is_read_stays) {
    SCOPED(lru) lru;
    lru_init(&lru, 4096, 1000);
    for (uint64_t id = 1; id <= 1000; id++) {
        lru_put(&lru, id, 1, word("order"), 0);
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
    cache_init(&cache);
    hear_of_order(&cache, 9);
    ck_assert_ptr_nonnull(cache_find_order(&cache, test_arena, 42));

    cache_clear(&cache, 10);
    hear_of_order(&cache, 10);
    ck_assert_ptr_null(cache_find_order(&cache, test_arena, 42));
    hear_of_order(&cache, 11);
    ck_assert_ptr_nonnull(cache_find_order(&cache, test_arena, 42));
}
