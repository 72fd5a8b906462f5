#include "common/postgres/page.h"
#include "services/order/handlers/handlers.h"
#include "services/order/store/sql.h"

struct erasure {
    LIST(uint64_t) order_ids;
    bool has_more;
};

void lock_for_erasure(struct batch *batch, struct work *work) {
    const EraseBuyer *request = work->item->erase_buyer;
    struct erasure *erasure = work->state = arena_alloc(batch->arena, sizeof *erasure);
    struct page page = page_start(batch->arena, (int64_t)request->before, PAGE_MAX_LIMIT);
    struct db_rows *rows =
        db_query(batch->db, &sql_find_by_buyer, DB_TEXT(request->buyer), DB_TEXT(NULL), DB_INT(0), PAGE_BOUNDS(page));
    while (page_next(&page, rows)) {
        LIST_ADD(batch->arena, erasure->order_ids, (uint64_t)page.last_id);
        orders_want(batch->state, (uint64_t)page.last_id);
    }
    erasure->has_more = *page.next_cursor;
}

void erase_orders(struct batch *batch, const struct work *work) {
    struct locked_orders *orders = batch->state;
    const struct erasure *erasure = work->state;
    Erasure *result = PB_NEW(batch->arena, Erasure, .buyer = work->item->erase_buyer->buyer);
    if (!fence_serves_buyer(orders->fence, result->buyer)) {
        fence_turn_away(orders->fence, work, NULL);
        return;
    }
    EACH (id, erasure->order_ids) {
        struct locked_order *locked = orders_find(orders, *id);
        if (!locked)
            continue;
        struct decision *decision = decision_begin(orders, locked, (struct cause){"staff", work->item->actor});
        order_erase(decision);
        decision_end(orders, decision, work->item);
        result->orders_erased += decision->changed;
        result->continue_before = erasure->has_more ? *id : 0;
    }
    batch_answer(batch, work, result);
}
