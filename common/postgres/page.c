#include "common/postgres/page.h"

#include <inttypes.h>

struct page page_start(struct arena *arena, int64_t before, int64_t limit) {
    return (struct page){arena, before > 0 ? before : INT64_MAX, CLAMP(limit, 1, PAGE_MAX_LIMIT), .next_cursor = ""};
}

bool page_next(struct page *page, struct db_rows *rows) {
    if (!db_next(rows))
        return false;
    if (page->taken >= page->limit) {
        page->next_cursor = arena_printf(page->arena, "%" PRId64, page->last_id);
        return false;
    }
    page->taken++;
    page->last_id = db_int(rows, "id");
    return true;
}
