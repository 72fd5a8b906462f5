/* Says what became of a request to place an order, and makes sure of it if its deadline has passed.
 * The record of a request stays in the database that it was sent to, while its order moves with the shard. After a move
 * that database tells its finding, and the gateway brings the finding to the shard's new home. */
#include "messaging_statements.h"
#include "order_statements.h"
#include "services/order/desk.h"
#include "services/order/handlers.h"
#include "services/order/rules/rules.h"

struct poll {
    const struct work *work;
    const PollRequest *request;
    int64_t deadline;
    RequestFinding *finding; /* NULL while the request may still arrive */
};

typedef LIST(struct poll) poll_list;

static poll_list gather(struct batch *batch, int64_t now) {
    poll_list polls = {0};
    EACH_WORK (work, batch) {
        const PollRequest *request = work->item->poll_request;
        if (work->item->kind_case != ITEM__KIND_POLL_REQUEST || request->envelope_id.len != ENVELOPE_ID_BYTES)
            batch_set_aside_unexpected(batch, work);
        else if (ABS(now - envelope_id_time(request->envelope_id)) > ENVELOPE_MEMORY - MINUTES(1))
            batch_answer(batch, work, PROBLEM(batch->arena, NOT_FOUND, "The request is too old to be remembered."));
        else
            LIST_ADD(batch->arena, polls,
                     (struct poll){work, request, envelope_id_time(request->envelope_id), request->finding});
    }
    return polls;
}

/* An overdue envelope is entered in the inbox, so that it is skipped should it still arrive. If it is being handled
 * at this moment, this waits for its commit. */
static void shut_out_overdue(struct batch *batch, poll_list polls, int64_t now) {
    struct db_columns overdue = {0};
    EACH (poll, polls) {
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
        db_add_row(batch->db, &wanted, DB_BYTES(poll->request->envelope_id), DB_INT(poll->request->position));
    for (struct db_rows *rows = db_query_columns(batch->db, &sql_find_request_outcomes, &wanted);
         polls.at && db_next(rows);) {
        struct poll *poll = &polls.at[db_int(rows, "asker") - 1];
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

static struct folder *folder_of(const struct desk *desk, const struct poll *poll) {
    const PollRequest *request = poll->request;
    struct folder *folder = goes_by_key(poll->finding) ? desk_find_key(desk, request->buyer, request->key_digest)
                                                       : desk_find(desk, poll->finding->order_id);
    const bool is_theirs = folder && strcmp(folder->order->buyer, request->buyer) == 0 &&
                           folder->order->fingerprint == request->fingerprint;
    return is_theirs ? folder : NULL;
}

static const void *outcome_of(struct desk *desk, const struct poll *poll, int64_t asked_at) {
    struct arena *arena = desk->batch->arena;
    const RequestFinding *finding = poll->finding;
    desk_reject_if_overdue(desk, folder_of(desk, poll));
    const struct folder *folder = folder_of(desk, poll);
    const Order *order = folder ? folder->order : NULL;
    if (finding->refusal == PROBLEM__CODE__IDEMPOTENCY_KEY_REUSED)
        return problem_key_reused(arena);
    if (finding->turned_away_at)
        return order_answer_turned_away(arena, order, finding->turned_away_at, poll->deadline, asked_at);
    return order_answer_request(arena, order, poll->deadline, finding->was_handled ? desk->now : asked_at);
}

static void answer(struct desk *desk, const struct poll *poll, int64_t asked_at) {
    const void *body = outcome_of(desk, poll, asked_at);
    Answer *reply = PB_NEW(desk->batch->arena, Answer, .call_id = poll->work->item->call_id,
                           .replayed = poll->finding->replayed || goes_by_key(poll->finding));
    batch_answer_to(desk->batch, poll->work->envelope->sender, body ? pb_choose(reply, body) : reply);
}

void order_handle_polls(struct batch *batch) {
    const int64_t asked_at = db_now(batch->db);
    const poll_list polls = gather(batch, asked_at);
    shut_out_overdue(batch, polls, asked_at);
    read_outcomes(batch, polls);
    struct desk *desk = desk_new(batch);
    EACH (poll, polls) {
        if (poll->finding && goes_by_key(poll->finding))
            desk_want_key(desk, poll->request->buyer, poll->request->key_digest);
        else if (poll->finding)
            desk_want(desk, poll->finding->order_id);
    }
    desk_lock(desk);
    EACH (poll, polls) {
        if (!poll->finding)
            batch_answer(batch, poll->work, NULL);
        else if (fence_serves_buyer(desk->fence, poll->request->buyer))
            answer(desk, poll, asked_at);
        else
            fence_turn_away(desk->fence, poll->work, poll->finding);
    }
    desk_save(desk);
}
