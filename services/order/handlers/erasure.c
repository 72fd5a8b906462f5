#include "services/order/erasure.h"

#include "common/domain/page.h"
#include "order_statements.h"
#include "services/order/rules/rules.h"

struct erasure erasure_prepare(struct desk *desk, const struct work *work) {
    struct batch *batch = desk->batch;
    const EraseBuyer *request = work->item->erase_buyer;
    struct erasure erasure = {work};
    struct page page = page_start(batch->arena, (int64_t)request->before, PAGE_MAX_LIMIT);
    struct db_rows *rows =
        db_query(batch->db, &sql_find_by_buyer, DB_TEXT(request->buyer), DB_TEXT(NULL), DB_INT(0), PAGE_BOUNDS(page));
    while (page_next(&page, rows)) {
        LIST_ADD(batch->arena, erasure.order_ids, (uint64_t)page.last_id);
        desk_want(desk, (uint64_t)page.last_id);
    }
    erasure.has_more = *page.next_cursor;
    return erasure;
}

void erasure_carry_out(struct desk *desk, const struct erasure *erasure) {
    Erasure *result = PB_NEW(desk->batch->arena, Erasure, .buyer = erasure->work->item->erase_buyer->buyer);
    if (!fence_serves_buyer(desk->fence, result->buyer)) {
        fence_turn_away(desk->fence, erasure->work, NULL);
        return;
    }
    EACH (id, erasure->order_ids) {
        struct folder *folder = desk_find(desk, *id);
        if (!folder)
            continue;
        struct step *step = desk_begin_step(desk, folder, (struct cause){"staff", erasure->work->item->actor});
        order_erase(step);
        desk_end_step(desk, folder, step, erasure->work->item);
        result->orders_erased += step->changed;
        result->continue_before = erasure->has_more ? *id : 0;
    }
    batch_answer(desk->batch, erasure->work, result);
}
