/* Lists are read newest first, a page at a time. A cursor is the id below which the next page starts. */
#pragma once

#include "common/postgres/db.h"

enum { PAGE_MAX_LIMIT = 100 };

struct page {
    struct arena *arena;
    int64_t before, limit;
    int64_t taken, last_id;
    const char *next_cursor; /* "" unless there is more */
};

/* `before` is 0 for the first page. */
struct page page_start(struct arena *arena, int64_t before, int64_t limit);
/* The two parameters of a query that ends `id < $a ORDER BY id DESC LIMIT $b`. */
#define PAGE_BOUNDS(page) DB_INT((page).before), DB_INT((page).limit + 1)
/* Like db_next, but stops at the limit. The rows need a column `id`. */
bool page_next(struct page *page, struct db_rows *rows);
