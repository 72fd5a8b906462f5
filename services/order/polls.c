/* Says what became of a request to place an order, and makes sure of it if its deadline has passed. */
#include "messaging_statements.h"
#include "order_statements.h"
#include "services/order/desk.h"
#include "services/order/handlers.h"
#include "services/order/rules/rules.h"

struct poll {
    const struct work *work;
    const PollRequest *request;
    int64_t deadline;

    bool was_handled; /* if so, the rest is its outcome */
    uint64_t order_id;
    Problem__Code refusal;
    bool replayed;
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
            LIST_ADD(batch->arena, polls, (struct poll){work, request, envelope_id_time(request->envelope_id)});
    }
    return polls;
}

/* An overdue envelope is entered in the inbox, so that it is skipped should it still arrive. If it is being handled
 * at this moment, this waits for its commit. */
static void shut_out_overdue(struct batch *batch, poll_list polls, int64_t now) {
    struct db_columns overdue = {0};
    EACH (poll, polls)
        if (now >= poll->deadline)
            db_add_row(batch->db, &overdue, DB_BYTES(poll->request->envelope_id));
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
            *poll = (struct poll){poll->work,        poll->request,    poll->deadline,  true,
                                  run->order_ids[i], run->refusals[i], run->replayed[i]};
    }
}

/* A request that never arrived may still be a repeat, and then its key has the answer. */
static struct folder *folder_of(const struct desk *desk, const struct poll *poll) {
    const PollRequest *request = poll->request;
    struct folder *folder =
        poll->was_handled ? desk_find(desk, poll->order_id) : desk_find_key(desk, request->buyer, request->key_digest);
    const bool is_theirs = folder && strcmp(folder->order->buyer, request->buyer) == 0 &&
                           folder->order->fingerprint == request->fingerprint;
    return is_theirs ? folder : NULL;
}

static void answer(struct desk *desk, const struct poll *poll, int64_t asked_at) {
    struct batch *batch = desk->batch;
    desk_reject_if_overdue(desk, folder_of(desk, poll));
    const struct folder *folder = folder_of(desk, poll);
    const void *body = poll->refusal == PROBLEM__CODE__IDEMPOTENCY_KEY_REUSED
                           ? problem_key_reused(batch->arena)
                           : order_answer_request(batch->arena, folder ? folder->order : NULL, poll->deadline,
                                                  poll->was_handled ? desk->now : asked_at);
    Answer *reply = PB_NEW(batch->arena, Answer, .call_id = poll->work->item->call_id,
                           .replayed = poll->replayed || !poll->was_handled);
    batch_answer_to(batch, poll->work->envelope->sender, body ? pb_choose(reply, body) : reply);
}

void order_handle_polls(struct batch *batch) {
    const int64_t asked_at = db_now(batch->db);
    const poll_list polls = gather(batch, asked_at);
    shut_out_overdue(batch, polls, asked_at);
    read_outcomes(batch, polls);
    struct desk *desk = desk_new(batch);
    EACH (poll, polls) {
        if (poll->was_handled)
            desk_want(desk, poll->order_id);
        else if (asked_at >= poll->deadline)
            desk_want_key(desk, poll->request->buyer, poll->request->key_digest);
    }
    desk_lock(desk);
    EACH (poll, polls) {
        if (poll->was_handled || asked_at >= poll->deadline)
            answer(desk, poll, asked_at);
        else
            batch_answer(batch, poll->work, NULL);
    }
    desk_save(desk);
}
