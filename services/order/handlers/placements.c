/* Turns requests into `reserving` orders, one for each idempotency key. */
#include "common/domain/addresses.h"
#include "common/domain/ids.h"
#include "common/domain/lines.h"
#include "common/domain/money.h"
#include "order_statements.h"
#include "services/order/desk.h"
#include "services/order/handlers.h"
#include "services/order/rules/rules.h"

enum { MAX_SETTLEMENTS_REPEATED = 8 };

METRIC(replays, BUSINESS, "orderly_replayed_requests_total", "Requests whose idempotency key already had an order.");

struct placement {
    const struct work *work;
    const PlaceOrder *request;
    unsigned shard;
    LIST(SettleStock *) recent_settlements;

    uint64_t order_id;
    Problem__Code refusal;
    bool replayed;
};

typedef LIST(struct placement) placement_list;

static bool is_sound(const PlaceOrder *request) {
    const int64_t amounts[] = {request->expected_total, request->discount, request->shipping_fee, request->tax};
    for (size_t i = 0; i < G_N_ELEMENTS(amounts); i++)
        if (amounts[i] < 0 || amounts[i] > MONEY_MAX)
            return false;
    return *request->buyer && request->key_digest.len == KEY_DIGEST_BYTES &&
           lines_are_sound(request->lines, request->n_lines);
}

static placement_list gather(struct batch *batch) {
    placement_list placements = {0};
    EACH_WORK (work, batch) {
        if (work->item->kind_case != ITEM__KIND_PLACE_ORDER)
            batch_set_aside_unexpected(batch, work);
        else if (!is_sound(work->item->place_order))
            batch_set_aside(batch, work, "the request to place an order is out of range");
        else
            LIST_ADD(batch->arena, placements,
                     (struct placement){work, work->item->place_order, shard_of_buyer(work->item->place_order->buyer)});
    }
    return placements;
}

static void create_order(struct desk *desk, struct placement *placement, int64_t deadline, int64_t number) {
    struct batch *batch = desk->batch;
    const PlaceOrder *request = placement->request;
    const Item *item = placement->work->item;
    const struct policy *policy = batch->context;
    Reservation *reservation =
        PB_NEW(batch->arena, Reservation, .deadline = MIN(deadline, desk->now + policy->place_deadline),
               .gateway = placement->work->envelope->sender, .call_id = item->call_id);
    placement->order_id = order_id_make(desk->now, placement->shard, number);
    Order *order = order_new(batch->arena, request, placement->order_id, desk->now, reservation);
    order->placed_by = *item->actor ? ORDER__PLACER__STAFF : ORDER__PLACER__BUYER;
    order->placed_by_actor = item->actor;
    order->trace = item->trace;
    desk_add(desk, order, request->key_digest);

    HoldStock *hold = order_hold_request(batch->arena, order, request);
    hold->settle_first = placement->recent_settlements.at;
    hold->n_settle_first = placement->recent_settlements.count;
    batch_send(batch, INVENTORY_QUEUE, order->trace, hold);
}

static void place(struct desk *desk, struct placement *placement, int64_t number) {
    struct batch *batch = desk->batch;
    const PlaceOrder *request = placement->request;
    if (!fence_serves(desk->fence, placement->shard)) { /* never passed on, since its ticket names this database */
        placement->refusal = PROBLEM__CODE__UNAVAILABLE;
        fence_turn_away(desk->fence, placement->work,
                        PB_NEW(batch->arena, RequestFinding, .was_handled = true, .turned_away_at = desk->now));
        return;
    }
    const int64_t deadline = envelope_id_time(placement->work->envelope->id);
    desk_reject_if_overdue(desk, desk_find_key(desk, request->buyer, request->key_digest));
    const struct folder *earlier = desk_find_key(desk, request->buyer, request->key_digest);
    if (!earlier && desk->now < deadline) {
        create_order(desk, placement, deadline, number); /* answered when inventory has spoken */
        return;
    }
    const void *body = NULL;
    if (earlier && earlier->order->fingerprint != request->fingerprint) {
        placement->refusal = PROBLEM__CODE__IDEMPOTENCY_KEY_REUSED;
        body = problem_key_reused(batch->arena);
    } else {
        placement->order_id = earlier ? earlier->order->id : 0;
        placement->replayed = earlier;
        placement->refusal = earlier ? PROBLEM__CODE__NONE : PROBLEM__CODE__REQUEST_EXPIRED;
        body = order_answer_request(batch->arena, earlier ? earlier->order : NULL, deadline, desk->now);
    }
    if (placement->replayed)
        batch_count(batch, &replays, 0);
    Answer *answer =
        PB_NEW(batch->arena, Answer, .call_id = placement->work->item->call_id, .replayed = placement->replayed);
    batch_answer_to(batch, placement->work->envelope->sender, body ? pb_choose(answer, body) : answer);
}

static bool follows(const struct placement *a, const struct placement *b) {
    return a->work->envelope == b->work->envelope && a->work->position + 1 == b->work->position;
}

/* One row for each run of neighbours, which normally is a whole envelope. */
static void save_outcomes(struct batch *batch, placement_list placements, int64_t now) {
    struct db_columns rows = {0};
    for (size_t start = 0, count = 0; start < placements.count; start += count) {
        const struct placement *run = &placements.at[start];
        for (count = 1; start + count < placements.count && follows(&run[count - 1], &run[count]);)
            count++;
        RequestOutcomes *outcomes =
            PB_NEW(batch->arena, RequestOutcomes, .at = now, .n_order_ids = count, .n_refusals = count,
                   .n_replayed = count, .order_ids = arena_alloc(batch->arena, count * sizeof(uint64_t)),
                   .refusals = arena_alloc(batch->arena, count * sizeof(Problem__Code)),
                   .replayed = arena_alloc(batch->arena, count * sizeof(protobuf_c_boolean)));
        for (size_t i = 0; i < count; i++) {
            outcomes->order_ids[i] = run[i].order_id;
            outcomes->refusals[i] = run[i].refusal;
            outcomes->replayed[i] = run[i].replayed;
        }
        db_add_row(batch->db, &rows, DB_BYTES(run->work->envelope->id), DB_INT(run->work->position),
                   DB_BYTES(pb_pack(batch->arena, outcomes)));
    }
    db_query_columns(batch->db, &sql_add_request_outcomes, &rows);
}

void order_handle_placements(struct batch *batch) {
    const placement_list placements = gather(batch);
    struct desk *desk = desk_new(batch);
    struct db_columns buyers = {0};
    EACH (placement, placements) {
        desk_want_key(desk, placement->request->buyer, placement->request->key_digest);
        db_add_row(batch->db, &buyers, DB_TEXT(placement->request->buyer));
    }
    struct db_rows *numbers = db_query(batch->db, &sql_take_order_numbers, DB_INT(placements.count));
    struct db_rows *settlements =
        db_query_columns(batch->db, &sql_find_recent_settlements, &buyers, DB_INT(MAX_SETTLEMENTS_REPEATED));
    desk_lock(desk);
    while (placements.at && db_next(settlements)) {
        SettleStock *settlement = PB_UNPACK(batch->arena, SettleStock, db_bytes(settlements, "message"));
        struct placement *placement = &placements.at[db_int(settlements, "asker") - 1];
        if (settlement)
            LIST_ADD(batch->arena, placement->recent_settlements, settlement);
    }
    EACH (placement, placements)
        if (db_next(numbers))
            place(desk, placement, db_int(numbers, "number"));
    desk_save(desk);
    save_outcomes(batch, placements, desk->now);
}
