/* Says what became of a request to place an order, and makes sure of it if its deadline has passed.
 * The record of a request stays in the database that it was sent to, while its order moves with the shard. After a move
 * that database tells its finding, and the gateway brings the finding to the shard's new home. */
#include "common/messaging/sql.h"
#include "services/order/handlers/handlers.h"
#include "services/order/store/sql.h"

struct poll {
    const PollRequest *request;
    int64_t deadline;
    RequestFinding *finding; /* NULL while the request may still arrive */
};

typedef LIST(struct poll *) poll_list;

/* The state of a batch. */
struct polls {
    int64_t asked_at;
    poll_list remembered;
    struct locked_orders *orders;
};

static const char *validate(const Item *item) {
    return item->poll_request->envelope_id.len == ENVELOPE_ID_BYTES ? NULL : "the poll names no envelope";
}

static void begin(struct batch *batch) {
    batch->state = ARENA_NEW(batch->arena, struct polls, .asked_at = db_now(batch->db));
}

static void add_poll(struct batch *batch, struct work *work) {
    struct polls *polls = batch->state;
    const PollRequest *request = work->item->poll_request;
    const int64_t deadline = envelope_id_time(request->envelope_id);
    if (ABS(polls->asked_at - deadline) > INBOX_RETENTION - MINUTES(1))
        return;
    work->state = ARENA_NEW(batch->arena, struct poll, request, deadline, request->finding);
    LIST_ADD(batch->arena, polls->remembered, work->state);
}

/* An overdue envelope is entered in the inbox, so that it is skipped should it still arrive. If it is being handled
 * at this moment, this waits for its commit. */
static void shut_out_overdue(struct batch *batch, poll_list polls, int64_t now) {
    struct db_columns overdue = {0};
    EACH (each, polls) {
        struct poll *poll = *each;
        if (!poll->finding && now >= poll->deadline) {
            db_add_row(batch->db, &overdue, DB_BYTES(poll->request->envelope_id));
            poll->finding = PB_NEW(batch->arena, RequestFinding, .was_handled = false);
        }
    }
    db_query_columns(batch->db, &sql_claim_envelopes, &overdue);
}

static void read_outcomes(struct batch *batch, poll_list polls) {
    struct db_columns wanted = {0};
    EACH (poll, polls)
        db_add_row(batch->db, &wanted, DB_BYTES((*poll)->request->envelope_id), DB_INT((*poll)->request->position));
    for (struct db_rows *rows = db_query_columns(batch->db, &sql_find_request_outcomes, &wanted);
         polls.at && db_next(rows);) {
        struct poll *poll = polls.at[db_int(rows, "asker") - 1];
        const RequestOutcomes *run = PB_UNPACK(batch->arena, RequestOutcomes, db_bytes(rows, "outcomes"));
        const size_t i = poll->request->position - (size_t)db_int(rows, "first_position");
        if (run && i < run->n_order_ids && i < run->n_refusals && i < run->n_replayed)
            poll->finding = PB_NEW(batch->arena, RequestFinding, .was_handled = true, .order_id = run->order_ids[i],
                                   .refusal = run->refusals[i], .replayed = run->replayed[i],
                                   .turned_away_at = run->refusals[i] == PROBLEM__CODE__UNAVAILABLE ? run->at : 0);
    }
}

/* A request that never reached its shard may still be a repeat, and then its key has the answer. */
static bool goes_by_key(const RequestFinding *finding) {
    return !finding->was_handled || finding->turned_away_at;
}

static struct locked_order *order_of(const struct locked_orders *orders, const struct poll *poll) {
    const PollRequest *request = poll->request;
    struct locked_order *locked = goes_by_key(poll->finding)
                                      ? orders_find_key(orders, request->buyer, request->key_digest)
                                      : orders_find(orders, poll->finding->order_id);
    const bool is_theirs = locked && strcmp(locked->order->buyer, request->buyer) == 0 &&
                           locked->order->fingerprint == request->fingerprint;
    return is_theirs ? locked : NULL;
}

static void load(struct batch *batch) {
    struct polls *polls = batch->state;
    shut_out_overdue(batch, polls->remembered, polls->asked_at);
    read_outcomes(batch, polls->remembered);
    polls->orders = orders_begin(batch);
    EACH (each, polls->remembered) {
        const struct poll *poll = *each;
        if (poll->finding && goes_by_key(poll->finding))
            orders_want_key(polls->orders, poll->request->buyer, poll->request->key_digest);
        else if (poll->finding)
            orders_want(polls->orders, poll->finding->order_id);
    }
    orders_lock(polls->orders);
}

static void answer_outcome(struct locked_orders *orders, const struct work *work, int64_t asked_at) {
    struct batch *batch = orders->batch;
    const struct poll *poll = work->state;
    const RequestFinding *finding = poll->finding;
    reject_if_overdue(orders, order_of(orders, poll));
    const struct locked_order *locked = order_of(orders, poll);
    const Order *order = locked ? locked->order : NULL;
    struct request_outcome outcome = {.refusal = request_refusal(batch->arena, finding->refusal)};
    if (finding->turned_away_at)
        outcome = order_answer_turned_away(batch->arena, order, finding->turned_away_at, poll->deadline, asked_at);
    else if (!outcome.refusal)
        outcome =
            order_answer_request(batch->arena, order, poll->deadline, finding->was_handled ? orders->now : asked_at);
    answer_request(batch, work, outcome, finding->replayed || goes_by_key(finding));
}

static void answer_poll(struct batch *batch, const struct work *work) {
    const struct polls *polls = batch->state;
    const struct poll *poll = work->state;
    if (!poll)
        batch_answer(batch, work, PROBLEM(batch->arena, NOT_FOUND, "The request is too old to be remembered."));
    else if (!poll->finding)
        batch_answer(batch, work, NULL);
    else if (fence_serves_buyer(polls->orders->fence, poll->request->buyer))
        answer_outcome(polls->orders, work, polls->asked_at);
    else
        fence_turn_away(polls->orders->fence, work, poll->finding);
}

static void save(struct batch *batch) {
    const struct polls *polls = batch->state;
    orders_save(polls->orders);
}

static const struct handler handlers[] = {
    {ITEM__KIND_POLL_REQUEST, .validate = validate, .lock = add_poll, .apply = answer_poll},
    {0},
};
const struct handler_table order_poll_handlers = {handlers, .begin = begin, .load = load, .save = save};
