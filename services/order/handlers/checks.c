/* The one read behind the gateway's sold-out gate. */
#include "services/order/handlers/handlers.h"
#include "services/order/store/sql.h"

/* The state of a batch. */
struct checks {
    struct fence *fence;
    struct db_columns wanted;
    bool *has_claim; /* for each of the batch's items */
};

static void begin(struct batch *batch) {
    batch->state = ARENA_NEW(batch->arena, struct checks, .fence = fence_raise(batch),
                             .has_claim = arena_alloc(batch->arena, batch->work.count * sizeof(bool)));
}

static void want_buyer(struct batch *batch, struct work *work) {
    struct checks *checks = batch->state;
    const CheckBuyer *check = work->item->check_buyer;
    db_add_row(batch->db, &checks->wanted, DB_TEXT(check->buyer), DB_BYTES(check->key_digest),
               DB_BOOL(check->unpaid_orders_matter));
}

static void load(struct batch *batch) {
    struct checks *checks = batch->state;
    for (struct db_rows *rows = db_query_columns(batch->db, &sql_find_buyers_with_claims, &checks->wanted);
         db_next(rows);)
        checks->has_claim[db_int(rows, "asker") - 1] = true;
}

static void answer_check(struct batch *batch, const struct work *work) {
    const struct checks *checks = batch->state;
    if (fence_serves_buyer(checks->fence, work->item->check_buyer->buyer))
        batch_answer(batch, work, NULL, .must_queue = checks->has_claim[work - batch->work.at]);
    else
        fence_turn_away(checks->fence, work, NULL);
}

static const struct handler handlers[] = {
    {ITEM__KIND_CHECK_BUYER, .lock = want_buyer, .apply = answer_check},
    {0},
};
const struct handler_table order_check_handlers = {handlers, .begin = begin, .load = load};
