#include "tests/support/unit.h"

#include <stdalign.h>
#include <string.h>

UNIT(allocations_are_zeroed_aligned_and_apart_whatever_their_size) {
    const size_t sizes[] = {0, 1, 15, 16, 17, 2047, 2048, 3, 65536, 65537, 1 << 20, 1};
    uint8_t *blocks[G_N_ELEMENTS(sizes)];
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        blocks[i] = arena_alloc(test_arena, sizes[i]);
        ck_assert_uint_eq((uintptr_t)blocks[i] % alignof(max_align_t), 0);
        ck_assert(!sizes[i] || (!blocks[i][0] && memcmp(blocks[i], blocks[i] + 1, sizes[i] - 1) == 0));
        memset(blocks[i], (int)i + 1, sizes[i]);
    }
    for (size_t i = 1; i < G_N_ELEMENTS(sizes); i++)
        ck_assert(blocks[i][0] == i + 1 && blocks[i][sizes[i] - 1] == i + 1);
}
END_TEST

UNIT(a_copy_ends_in_a_nul) {
    ck_assert_str_eq(arena_copy(test_arena, "0123456789abcdefg", 16), "0123456789abcdef");
    ck_assert_str_eq(arena_copy(test_arena, NULL, 0), "");
}
END_TEST

static char released[8];

static void release(void *name) {
    g_strlcat(released, name, sizeof released);
}

UNIT(dropping_runs_deferred_calls_newest_first_and_once) {
    arena_defer(test_arena, release, arena_text(test_arena, "a"));
    arena_defer(test_arena, release, NULL);
    arena_defer(test_arena, release, arena_text(test_arena, "b"));
    arena_drop(test_arena);
    arena_defer(test_arena, release, arena_text(test_arena, "c"));
    arena_drop(test_arena);
    ck_assert_str_eq(released, "bac");
}
END_TEST

UNIT(lists_keep_their_elements_as_they_grow_side_by_side) {
    LIST(int) rising = {0}, falling = {0};
    for (int i = 0; i < 1025; i++) {
        LIST_ADD(test_arena, rising, i);
        LIST_ADD(test_arena, falling, -i);
    }
    int expected = 0;
    EACH (number, rising) {
        ck_assert(*number == expected && falling.at[expected] == -expected);
        expected++;
    }
    ck_assert_int_eq(expected, 1025);
}
END_TEST
