/* Turns requests into `reserving` orders, one for each idempotency key. */
#include "common/domain/ids.h"
#include "common/domain/lines.h"
#include "common/domain/money.h"
#include "common/domain/routing.h"
#include "services/order/handlers/handlers.h"
#include "services/order/store/sql.h"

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

/* The state of a batch. */
struct placements {
    struct locked_orders *orders;
    placement_list all; /* one for each of the batch's items */
    struct db_columns buyers;
    struct db_rows *numbers; /* for the new orders' ids */
};

static const char *validate(const Item *item) {
    const PlaceOrder *request = item->place_order;
    const int64_t amounts[] = {
        request->expected_total, request->discount,     request->shipping_fee,         request->tax,
        request->included_tax,   request->shipping_tax, request->shipping_included_tax};
    const bool is_valid = *request->buyer && request->key_digest.len == KEY_DIGEST_BYTES &&
                          lines_are_valid(request->lines, request->n_lines) &&
                          money_is_in_range(amounts, G_N_ELEMENTS(amounts));
    return is_valid ? NULL : "the request to place an order is out of range";
}

static void begin(struct batch *batch) {
    batch->state = ARENA_NEW(batch->arena, struct placements, .orders = orders_begin(batch));
}

static void lock_key(struct batch *batch, struct work *work) {
    struct placements *placements = batch->state;
    const PlaceOrder *request = work->item->place_order;
    LIST_ADD(batch->arena, placements->all, (struct placement){work, request, shard_of_buyer(request->buyer)});
    orders_want_key(placements->orders, request->buyer, request->key_digest);
    if (request->replaces)
        orders_want(placements->orders, request->replaces);
    db_add_row(batch->db, &placements->buyers, DB_TEXT(request->buyer));
}

static void load(struct batch *batch) {
    struct placements *placements = batch->state;
    placements->numbers = db_query(batch->db, &sql_take_order_numbers, DB_INT(placements->all.count));
    struct db_rows *settlements = db_query_columns(batch->db, &sql_find_recent_settlements, &placements->buyers,
                                                   DB_INT(MAX_SETTLEMENTS_REPEATED));
    orders_lock(placements->orders);
    while (db_next(settlements)) {
        SettleStock *settlement = PB_UNPACK(batch->arena, SettleStock, db_bytes(settlements, "message"));
        struct placement *placement = &placements->all.at[db_int(settlements, "asker") - 1];
        if (settlement)
            LIST_ADD(batch->arena, placement->recent_settlements, settlement);
    }
}

static void create_order(struct locked_orders *orders, struct placement *placement, int64_t deadline, int64_t number) {
    struct batch *batch = orders->batch;
    const PlaceOrder *request = placement->request;
    const Item *item = placement->work->item;
    const struct policy *policy = batch->context;
    Reservation *reservation =
        PB_NEW(batch->arena, Reservation, .deadline = MIN(deadline, orders->now + policy->place_deadline),
               .gateway = placement->work->envelope->sender, .call_id = item->call_id,
               .quote_expires_at = request->quote_expires_at);
    placement->order_id = order_id_make(orders->now, placement->shard, number);
    Order *order = order_new(batch->arena, request, placement->order_id, orders->now, reservation);
    order->placed_by = *item->actor ? ORDER__PLACER__STAFF : ORDER__PLACER__BUYER;
    order->placed_by_actor = item->actor;
    order->trace = item->trace;
    orders_add(orders, order, request->key_digest);

    HoldStock *hold = order_hold_request(batch->arena, order, request);
    hold->settle_first = placement->recent_settlements.at;
    hold->n_settle_first = placement->recent_settlements.count;
    batch_send(batch, address_of(hold, NULL), order->trace, hold);
}

static void place(struct batch *batch, const struct work *work) {
    const struct placements *placements = batch->state;
    if (!db_next(placements->numbers))
        return; /* the transaction has failed */
    struct locked_orders *orders = placements->orders;
    struct placement *placement = &placements->all.at[work - batch->work.at];
    const PlaceOrder *request = placement->request;
    if (!fence_serves(orders->fence, placement->shard)) { /* never passed on, since its ticket names this database */
        placement->refusal = PROBLEM__CODE__UNAVAILABLE;
        fence_turn_away(orders->fence, work,
                        PB_NEW(batch->arena, RequestFinding, .was_handled = true, .turned_away_at = orders->now));
        return;
    }
    const int64_t deadline = envelope_id_time(work->envelope->id);
    reject_if_overdue(orders, orders_find_key(orders, request->buyer, request->key_digest));
    const struct locked_order *earlier = orders_find_key(orders, request->buyer, request->key_digest);
    const struct locked_order *replaced = orders_find(orders, request->replaces);
    if (!earlier)
        placement->refusal = request_check_new(request, replaced ? replaced->order : NULL, deadline, orders->now);
    else if (earlier->order->fingerprint != request->fingerprint)
        placement->refusal = PROBLEM__CODE__IDEMPOTENCY_KEY_REUSED;

    if (!earlier && !placement->refusal) { /* it is answered when inventory has spoken */
        create_order(orders, placement, deadline, db_int(placements->numbers, "number"));
        return;
    }
    const Order *order = placement->refusal ? NULL : earlier->order;
    placement->order_id = order ? order->id : 0;
    placement->replayed = order;
    if (order)
        batch_count(batch, &replays, 0);
    struct request_outcome outcome = {.refusal = request_refusal(batch->arena, placement->refusal)};
    if (!outcome.refusal)
        outcome = order_answer_request(batch->arena, order, deadline, orders->now);
    answer_request(batch, work, outcome, placement->replayed);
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

static void save(struct batch *batch) {
    const struct placements *placements = batch->state;
    orders_save(placements->orders);
    save_outcomes(batch, placements->all, placements->orders->now);
}

static const struct handler handlers[] = {
    {ITEM__KIND_PLACE_ORDER, .validate = validate, .lock = lock_key, .apply = place},
    {0},
};
const struct handler_table order_placement_handlers = {handlers, .begin = begin, .load = load, .save = save};
