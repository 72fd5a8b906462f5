/* The one read behind the gateway's sold-out gate. */
#include "order_statements.h"
#include "services/order/fence.h"
#include "services/order/handlers.h"

void order_handle_checks(struct batch *batch) {
    struct fence *fence = fence_raise(batch);
    LIST(const struct work *) askers = {0};
    struct db_columns wanted = {0};
    EACH_WORK (work, batch) {
        if (work->item->kind_case != ITEM__KIND_CHECK_BUYER) {
            batch_set_aside_unexpected(batch, work);
            continue;
        }
        const CheckBuyer *check = work->item->check_buyer;
        LIST_ADD(batch->arena, askers, work);
        db_add_row(batch->db, &wanted, DB_TEXT(check->buyer), DB_BYTES(check->key_digest),
                   DB_BOOL(check->unpaid_orders_matter));
    }
    bool *has_claim = arena_alloc(batch->arena, askers.count * sizeof(bool));
    for (struct db_rows *rows = db_query_columns(batch->db, &sql_find_buyers_with_claims, &wanted); db_next(rows);)
        has_claim[db_int(rows, "asker") - 1] = true;
    for (size_t i = 0; i < askers.count; i++) {
        if (!fence_serves_buyer(fence, askers.at[i]->item->check_buyer->buyer)) {
            fence_turn_away(fence, askers.at[i], NULL);
            continue;
        }
        Answer answer = ANSWER__INIT;
        answer.call_id = askers.at[i]->item->call_id;
        answer.must_queue = has_claim[i];
        batch_answer_to(batch, askers.at[i]->envelope->sender, &answer);
    }
}
