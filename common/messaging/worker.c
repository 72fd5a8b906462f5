#include "common/messaging/worker.h"

#include "common/base/crash_point.h"
#include "common/messaging/heartbeat.h"
#include "common/messaging/sql.h"

enum { MAX_RACES = 8, WHOLE_ENVELOPE = -1, CROWD_ITEMS = 4, AMPLE_ITEMS = 128, LONGEST_LINGER_MS = 10 };

METRIC(sizes, INFRASTRUCTURE, "orderly_batch_items", "Items in each transaction that handled envelopes.",
       .buckets = (const int64_t[]){1, 4, 16, 64, 256, 1024, 4096, 0});
METRIC(durations, INFRASTRUCTURE, "orderly_batch_duration_seconds",
       "How long each transaction that handled envelopes took.", .buckets = latency_buckets);
METRIC(items, INFRASTRUCTURE, "orderly_items_total", "Items that were handled.");
METRIC(late_calls, INFRASTRUCTURE, "orderly_late_calls_total", "Calls that were refused as past their deadline.");
METRIC(duplicates, INFRASTRUCTURE, "orderly_duplicate_envelopes_total",
       "Envelopes skipped because the inbox had seen them.");

/* What this thread is handling of a queue. */
static _Thread_local struct {
    const struct worker *worker;
    const struct batch *batch;
    bool is_one_by_one;
} in_hand;

void worker_init(struct worker *worker, const struct db_schema *schema) {
    worker->schema = schema;
    worker->db = db_new(schema, &worker->arena);
}

void worker_drop(struct worker *worker) {
    arena_drop(&worker->arena);
    g_clear_pointer(&worker->db, db_free);
}

bool worker_keep_connected(struct worker *worker, struct error *err) {
    arena_drop(&worker->arena);
    return db_connect(worker->db, err);
}

static struct batch *new_batch(struct worker *worker) {
    return ARENA_NEW(&worker->arena, struct batch, .arena = &worker->arena, .db = worker->db, .bus = worker->bus,
                     .heartbeat = worker->heartbeat, .context = worker->context, .sender = worker->sender,
                     .queue = worker->queue, .entry = {worker->timeline, worker->database},
                     .log = arena_string(&worker->arena));
}

static bool commit(struct batch *batch, struct error *err) {
    batch_save(batch);
    if (batch->work.count || batch->outgoing.count)
        timeline_log_commit(batch);
    if (batch->deadline)
        db_fail_after(batch->db, batch->deadline);
    CRASH_POINT("before_commit", batch->outgoing.count > 0);
    const bool had_failed = db_has_failed(batch->db), is_committed = db_commit(batch->db, err);
    CRASH_POINT("after_commit", is_committed && batch->outgoing.count > 0);
    if (is_committed)
        batch_release(batch);
    else if (!had_failed && err->kind == ERROR_OUTAGE) /* it may have committed all the same */
        heartbeat_admit_loss(batch->heartbeat);
    return is_committed;
}

bool worker_run(struct worker *worker, batch_handler *run, bool *more_waiting, struct error *err) {
    arena_drop(&worker->arena);
    struct batch *batch = new_batch(worker);
    run(batch);
    if (more_waiting)
        *more_waiting = batch->more_waiting;
    return commit(batch, err);
}

/* Much of a batch's cost does not depend on its size. In a crowd, small batches would fill the cores with that, so the
 * next one waits for as long as this one took. A lone item and a backlog do not wait. */
static void set_linger(struct worker *worker, size_t item_count, int64_t began_at) {
    const bool is_small_in_crowd = item_count >= CROWD_ITEMS && item_count < AMPLE_ITEMS;
    worker->linger = is_small_in_crowd ? MIN(clock_monotonic() - began_at, LONGEST_LINGER_MS) : 0;
}

int64_t worker_take_linger(struct worker *worker) {
    const int64_t linger = worker->linger;
    worker->linger = 0;
    return linger;
}

static bool is_fault_of_data(const struct error *err) {
    return err->kind == ERROR_POISON || err->kind == ERROR_RACE; /* a race that lasts is a duplicate key */
}

static bool try_pieces(struct worker *worker, struct pieces pieces, size_t first, size_t count, struct error *err) {
    for (int races = 0;; races++) {
        arena_drop(&worker->arena);
        struct batch *batch = new_batch(worker);
        pieces.handle(batch, first, count);
        if (commit(batch, err))
            return true;
        if (err->kind != ERROR_RACE || races == MAX_RACES)
            return false;
    }
}

static bool set_piece_aside(struct worker *worker, struct pieces pieces, size_t piece, struct error *err) {
    struct batch *batch = new_batch(worker);
    log_later(batch->log, LEVEL_ERROR, "set an item aside", LOG_ERROR(err));
    pieces.set_aside(batch, piece, arena_text(batch->arena, err->message));
    return commit(batch, err) || is_fault_of_data(err);
}

bool worker_run_pieces(struct worker *worker, struct pieces pieces, struct error *err) {
    const int64_t began_at = clock_monotonic();
    const bool is_committed = try_pieces(worker, pieces, 0, pieces.count, err);
    set_linger(worker, pieces.count, began_at);
    if (is_committed)
        return true;
    if (!is_fault_of_data(err) || pieces.count == 0)
        return false;
    for (size_t piece = 0; piece < pieces.count; piece++)
        if (!try_pieces(worker, pieces, piece, 1, err) &&
            !(is_fault_of_data(err) && set_piece_aside(worker, pieces, piece, err)))
            return false;
    return true;
}

static bool is_of_newer_kind(const Item *item) {
    return item->kind_case == ITEM__KIND__NOT_SET && item->base.n_unknown_fields > 0;
}

static bool is_from_newer_release(const Envelope *envelope) {
    EACH_IN (item, envelope, items)
        if (is_of_newer_kind(item))
            return true;
    return false;
}

typedef LIST(Envelope *) envelope_list;

enum care { ALL_AT_ONCE, ONE_BY_ONE };

static envelope_list open_envelopes(struct batch *batch, struct delivery *deliveries, size_t count) {
    envelope_list envelopes = {0};
    for (struct delivery *delivery = deliveries; delivery < deliveries + count; delivery++) {
        if (delivery->state != DELIVERY_OPEN)
            continue;
        Envelope *envelope = envelope_open(batch->arena, delivery->packed);
        if (!envelope) {
            log_later(batch->log, LEVEL_ERROR, "received something that is not an envelope");
            if (batch->queue)
                batch_store_dead_letter(batch, batch->queue, delivery->packed, "not an envelope");
        } else if (batch->queue && is_from_newer_release(envelope)) {
            delivery->state = DELIVERY_TOO_NEW;
        } else {
            LIST_ADD(batch->arena, envelopes, envelope);
        }
    }
    return envelopes;
}

struct crash {
    bytes envelope_id;
    int64_t position;
};
typedef LIST(struct crash) crash_list;

/* Records the envelopes in the inbox and returns those that it had not seen. Each earns a receipt either way. */
static envelope_list skip_duplicates(struct batch *batch, envelope_list envelopes, crash_list *crashes) {
    struct db_columns ids = {0};
    EACH (envelope, envelopes)
        db_add_row(batch->db, &ids, DB_BYTES((*envelope)->id));
    struct db_rows *crashed = db_query_columns(batch->db, &sql_find_crashes, &ids);
    struct db_rows *rows = db_query_columns(batch->db, &sql_claim_envelopes, &ids);
    EACH (envelope, envelopes)
        timeline_take_claims(batch, (*envelope)->commits, (*envelope)->n_commits);
    timeline_log_commit(batch);
    LIST(bytes) claimed = {0};
    while (db_next(rows))
        LIST_ADD(batch->arena, claimed, db_bytes(rows, "envelope_id"));

    while (db_next(crashed))
        LIST_ADD(batch->arena, *crashes, (struct crash){db_bytes(crashed, "envelope_id"), db_int(crashed, "position")});

    envelope_list unseen = {0};
    EACH (envelope, envelopes) {
        batch_add_receipt(batch, *envelope);
        const size_t unseen_before = unseen.count;
        EACH (id, claimed) {
            if (bytes_equal(*id, (*envelope)->id)) {
                LIST_ADD(batch->arena, unseen, *envelope);
                id->len = 0; /* one pull can hold the same envelope twice */
            }
        }
        if (unseen.count == unseen_before)
            batch_count(batch, &duplicates, 0);
    }
    return unseen;
}

/* Whatever is sent with the item's trace is then the span's child. */
static void add_work(struct batch *batch, struct work work) {
    LIST_ADD(batch->arena, batch->work, work);
    if (work.item->deadline && (!batch->deadline || work.item->deadline < batch->deadline))
        batch->deadline = work.item->deadline;
    struct trace_context *context = trace_context_of(work.item->trace);
    if (!span_is_wanted(context))
        return;
    struct span span = span_begin(context, SPAN_CONSUMER);
    span.verb = "process";
    span.target = pb_type_name(pb_chosen(work.item));
    LIST_ADD(batch->arena, batch->spans, span);
}

static bool has_crashed_alone(crash_list crashes, const struct work *work) {
    EACH (crash, crashes)
        if (crash->position == work->position && bytes_equal(crash->envelope_id, work->envelope->id))
            return true;
    return false;
}

static void refuse_late_call(struct batch *batch, const struct work *work) {
    batch_count(batch, &late_calls, 0);
    batch_answer(batch, work,
                 PB_NEW(batch->arena, Problem, .code = PROBLEM__CODE__UNAVAILABLE,
                        .detail = "The request reached its service too late. Repeat it."));
}

/* Only a repeat reads the clock. A first try learns of a late call at its commit, which fails. */
static void gather_work(struct batch *batch, struct delivery *deliveries, size_t count, enum care care,
                        bool is_repeat) {
    envelope_list envelopes = open_envelopes(batch, deliveries, count);
    crash_list crashes = {0};
    if (batch->queue)
        envelopes = skip_duplicates(batch, envelopes, &crashes);
    if (crashes.count > 0 && care == ALL_AT_ONCE) {
        db_fail(batch->db, ERROR_POISON, "a replica has crashed with one of these envelopes");
        return;
    }
    const int64_t now = is_repeat ? db_now(batch->db) : 0;
    EACH (envelope, envelopes) {
        for (uint32_t position = 0; position < (*envelope)->n_items; position++) {
            const struct work work = {(*envelope)->items[position], *envelope, position};
            if (is_of_newer_kind(work.item)) /* a call, since a queue's envelope would have been put back */
                batch_answer_too_new(batch, &work);
            else if (work.item->kind_case == ITEM__KIND__NOT_SET)
                batch_dead_letter(batch, &work, "the item is of no known kind");
            else if (!pb_is_valid(work.item))
                batch_dead_letter(batch, &work, "the item holds text that is not UTF-8, or a field numbered 0");
            else if (has_crashed_alone(crashes, &work))
                batch_dead_letter(batch, &work, "a replica crashed while it handled this item");
            else if (work.item->deadline && now >= work.item->deadline)
                refuse_late_call(batch, &work);
            else
                add_work(batch, work);
        }
    }
}

static void run_handlers(const struct worker *worker, struct batch *batch, enum care care) {
    in_hand = (__typeof__(in_hand)){worker, batch->queue ? batch : NULL, care == ONE_BY_ONE};
    handlers_run(worker->handlers, batch);
    in_hand.batch = NULL;
}

void worker_record_crash(void) {
    const struct batch *batch = g_steal_pointer(&in_hand.batch);
    if (!batch)
        return;
    SCOPED(arena) arena = {0};
    struct db *db = db_new(in_hand.worker->schema, &arena);
    struct db_columns rows = {0};
    EACH_WORK (work, batch)
        db_add_row(db, &rows, DB_BYTES(work->envelope->id),
                   DB_INT(in_hand.is_one_by_one ? (int64_t)work->position : WHOLE_ENVELOPE));
    db_query_columns(db, &sql_add_crashes, &rows);
    struct error err;
    if (!db_commit(db, &err))
        log_error("could not record a crash", LOG_ERROR(&err));
    db_free(db);
}

typedef LIST(struct batch *) batch_list;

/* Under a savepoint. NULL if it failed. */
static struct batch *handle_alone(struct worker *worker, struct batch *whole, const struct work *work,
                                  struct error *err) {
    struct batch *part = new_batch(worker);
    (void)batch_has_gone_back(whole); /* reads the row that they share */
    part->entry = whole->entry;
    struct work copy = *work; /* handlers may change their items, and a dead letter must hold the original */
    copy.item = PB_UNPACK(part->arena, Item, pb_pack(part->arena, work->item));
    LIST_ADD(part->arena, part->work, copy);
    db_savepoint(part->db);
    run_handlers(worker, part, ONE_BY_ONE);
    batch_save(part);
    return db_release_savepoint(part->db, err) ? part : NULL;
}

/* Gives each item a batch of its own. Returns the batches that succeeded. */
static batch_list handle_one_by_one(struct worker *worker, struct batch *whole) {
    batch_list parts = {0};
    EACH_WORK (work, whole) {
        struct error err;
        struct batch *part = handle_alone(worker, whole, work, &err);
        for (int races = 0; !part && err.kind == ERROR_RACE && !db_has_failed(whole->db) && races < MAX_RACES; races++)
            part = handle_alone(worker, whole, work, &err);
        if (db_has_failed(whole->db))
            break;
        if (part)
            LIST_ADD(whole->arena, parts, part);
        else
            batch_dead_letter(whole, work, err.message);
    }
    return parts;
}

static bool try_once(struct worker *worker, struct delivery *deliveries, size_t count, enum care care, bool is_repeat,
                     struct error *err) {
    arena_drop(&worker->arena);
    struct batch *batch = new_batch(worker);
    batch_list parts = {0};
    const int64_t began_at = clock_monotonic();
    gather_work(batch, deliveries, count, care, is_repeat);
    if (care == ONE_BY_ONE)
        parts = handle_one_by_one(worker, batch);
    else if (batch->work.count)
        run_handlers(worker, batch, care);
    if (!commit(batch, err))
        return error_wrap(err, "could not handle %zu items", batch->work.count);
    EACH (part, parts)
        batch_release(*part);
    for (struct delivery *delivery = deliveries; delivery < deliveries + count; delivery++)
        if (delivery->state == DELIVERY_OPEN)
            delivery->state = DELIVERY_DONE;
    set_linger(worker, batch->work.count, began_at);
    metric_observe(&sizes, (int64_t)batch->work.count);
    metric_observe(&durations, clock_monotonic() - began_at);
    metric_add(&items, 0, (int64_t)batch->work.count);
    return true;
}

static bool try_through_races(struct worker *worker, struct delivery *deliveries, size_t count, enum care care,
                              struct error *err) {
    for (int races = 0; !try_once(worker, deliveries, count, care, races > 0, err); races++)
        if (err->kind != ERROR_RACE || races == MAX_RACES)
            return false;
    return true;
}

bool worker_handle(struct worker *worker, struct delivery *deliveries, size_t count, struct error *err) {
    if (try_through_races(worker, deliveries, count, ALL_AT_ONCE, err))
        return true;
    if (!is_fault_of_data(err))
        return false;
    log_warning("taking a batch item by item", LOG_ERROR(err));
    for (size_t i = 0; i < count; i++)
        if (!try_through_races(worker, &deliveries[i], 1, ONE_BY_ONE, err))
            return false;
    return true;
}

void worker_refuse(struct worker *worker, const struct delivery *deliveries, size_t count) {
    struct batch *batch = new_batch(worker);
    const Problem *problem = PB_NEW(batch->arena, Problem, .code = PROBLEM__CODE__UNAVAILABLE,
                                    .detail = "A service cannot reach its database. Repeat the request.");
    for (const struct delivery *delivery = deliveries; delivery < deliveries + count; delivery++) {
        const Envelope *envelope = envelope_open(batch->arena, delivery->packed);
        if (envelope && delivery->state == DELIVERY_OPEN)
            EACH_IN (item, envelope, items)
                batch_answer_to(batch, envelope->sender, item->call_id, problem);
    }
    batch_release(batch);
}
