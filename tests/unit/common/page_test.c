#include "common/postgres/db_internal.h"
#include "common/postgres/page.h"
#include "tests/support/unit.h"

static void clear_result(void *result) {
    PQclear(result);
}

/* Reads a page of rows whose ids count down from `newest` to 1. */
static struct page page_of(int newest, int64_t limit) {
    PGresult *result = arena_defer(test_arena, clear_result, PQmakeEmptyPGresult(NULL, PGRES_TUPLES_OK));
    ck_assert(PQsetResultAttrs(result, 1, &(PGresAttDesc){.name = arena_text(test_arena, "id"), .format = 1}));
    for (int row = 0; row < newest; row++)
        ck_assert(PQsetvalue(result, row, 0, (char *)&(int64_t){GINT64_TO_BE(newest - row)}, sizeof(int64_t)));
    struct db_rows rows = {.result = result, .row = -1};
    struct page page = page_start(test_arena, 0, limit);
    while (page_next(&page, &rows))
        ck_assert_int_eq(page.last_id, newest + 1 - page.taken);
    return page;
}

UNIT(a_page_has_a_cursor_only_if_a_row_follows_it) {
    ck_assert_str_eq(page_of(0, 3).next_cursor, "");
    ck_assert_str_eq(page_of(3, 3).next_cursor, "");
    ck_assert_str_eq(page_of(4, 3).next_cursor, "2");
}
END_TEST

UNIT(a_page_has_1_to_100_rows_and_the_first_starts_above_every_id) {
    ck_assert_int_eq(page_of(120, 0).taken, 1);
    ck_assert_int_eq(page_of(120, INT64_MAX).taken, 100);
    ck_assert_int_eq(page_start(test_arena, 0, 1).before, INT64_MAX);
    ck_assert_int_eq(page_start(test_arena, 7, 1).before, 7);
}
END_TEST
