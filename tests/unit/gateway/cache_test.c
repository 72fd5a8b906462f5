#include "services/gateway/memory/cache.h"
#include "services/gateway/memory/memory.h"
#include "tests/unit/unit.h"

static bytes word(const char *text) {
    return BYTES(text, strlen(text) + 1);
}

static const char *cached(struct cache *cache, uint64_t id, int64_t now) {
    const struct cache_entry *entry = cache_get(cache, id, now);
    return entry ? (const char *)entry->data : "nothing";
}

UNIT(an_older_version_never_replaces_a_newer) {
    SCOPED(cache) cache;
    cache_init(&cache, 4096, 1000);
    cache_put(&cache, 1, 3, word("paid"), 0);
    cache_put(&cache, 1, 2, word("paying"), 0);
    ck_assert_str_eq(cached(&cache, 1, 0), "paid");

    cache_put(&cache, 1, 5, BYTES(NULL, 0), 0);
    cache_put(&cache, 1, 4, word("shipping"), 0);
    ck_assert_str_eq(cached(&cache, 1, 0), "nothing");
    cache_put(&cache, 1, 5, word("shipped"), 0);
    ck_assert_str_eq(cached(&cache, 1, 999), "shipped");
    ck_assert_str_eq(cached(&cache, 1, 1000), "nothing");
}

UNIT(the_budget_holds_and_what_is_read_stays) {
    SCOPED(cache) cache;
    cache_init(&cache, 4096, 1000);
    for (uint64_t id = 1; id <= 1000; id++) {
        cache_put(&cache, id, 1, word("order"), 0);
        ck_assert_uint_le(cache.used, 4096);
        ck_assert_str_eq(cached(&cache, 1, 0), "order");
    }
    ck_assert_str_eq(cached(&cache, 2, 0), "nothing");
    ck_assert_str_eq(cached(&cache, 1000, 0), "order");
}

static void hear_of_order(struct memory *memory, uint64_t call_id) {
    Notice *notice = PB_NEW(test_arena, Notice);
    PB_ADD(test_arena, notice, answers,
           pb_choose(PB_NEW(test_arena, Answer, .call_id = call_id),
                     PB_NEW(test_arena, Order, .id = 42, .version = 2, .accepted_at = 1)));
    memory_take_notice(memory, notice);
}

UNIT(an_answer_that_may_predate_a_lost_announcement_is_not_kept) {
    SCOPED(memory) memory;
    memory_init(&memory);
    hear_of_order(&memory, 9);
    ck_assert_ptr_nonnull(memory_find_order(&memory, test_arena, 42));

    memory_forget(&memory, 10);
    hear_of_order(&memory, 10);
    ck_assert_ptr_null(memory_find_order(&memory, test_arena, 42));
    hear_of_order(&memory, 11);
    ck_assert_ptr_nonnull(memory_find_order(&memory, test_arena, 42));
}
