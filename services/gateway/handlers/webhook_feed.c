/* For each webhook, one replica asks every order database for its next events, and stores them with the cursor after
 * them. */
#include "common/domain/ids.h"
#include "common/domain/routing.h"
#include "common/jobs/runner.h"
#include "common/messaging/mailbox.h"
#include "services/gateway/handlers/back_office.h"
#include "services/gateway/rules/page_merge.h"
#include "services/gateway/store/sql.h"

#include <inttypes.h>
#include <string.h>

enum {
    ASK_EVERY_MS = 40,
    LOOK_FOR_WEBHOOKS_MS = 250,
    ANSWER_TIMEOUT_MS = 1000,
    EVENTS_A_BATCH = 100,
    LINES_OF_BATCHES = 4,
    MAX_TIDIED = 20000
};

METRIC(lag, INFRASTRUCTURE, "orderly_webhook_lag_seconds",
       "How long the oldest pending delivery of a webhook that is not paused has waited.");
METRIC(given_up, INFRASTRUCTURE, "orderly_webhook_deliveries_failed_total",
       "Deliveries that were given up after three days.");

struct follower {
    int64_t id;
    text_list types;
    bool is_batched;
    const char *stored_cursor;
    struct feed_cursor cursor;
    uint32_t databases;
    const EventPage *pages[MAX_ORDER_DATABASES];
};

struct feed_reader {
    struct worker worker; /* its context is the reader */
    struct job_runner *runner;
    struct mailbox *answers;
    char name[MAX_ADDRESS_LENGTH];
    int64_t number, tidied_at;

    struct arena arena; /* the rest is of one round */
    LIST(struct follower) followers;
    uint64_t round;
    size_t unanswered;
    int64_t asked_at;
    bool has_more;
};

static void tidy(struct batch *batch) {
    struct db *db = batch->db;
    db_query(db, &sql_lock_if_giving_up);
    const size_t count = webhooks_advance_lines(db, db_query(db, &sql_give_up_deliveries, DB_INT(MAX_TIDIED)));
    for (size_t i = 0; i < count; i++)
        batch_count(batch, &given_up, 0);
    db_query(db, &sql_prune_deliveries, DB_INT(MAX_TIDIED));
    db_query(db, &sql_prune_file_parts);
    int64_t longest = 0;
    const int64_t now = db_now(db);
    for (struct db_rows *rows = db_query(db, &sql_list_webhooks, DB_INT(0)); db_next(rows);)
        if (!db_bool(rows, "is_paused") && !db_is_null(rows, "oldest_pending_at"))
            longest = MAX(longest, now - db_time(rows, "oldest_pending_at"));
    metric_set(&lag, 0, longest);
}

static void claim_webhooks(struct batch *batch) {
    struct feed_reader *reader = batch->context;
    struct arena *arena = &reader->arena;
    reader->followers.count = 0;
    for (struct db_rows *rows = db_query(batch->db, &sql_claim_webhooks, DB_INT(reader->number)); db_next(rows);) {
        struct follower follower = {db_int(rows, "id"), split_list(arena, db_text(rows, "types")),
                                    db_bool(rows, "is_batched"), arena_text(arena, db_text(rows, "feed_cursor")),
                                    .databases = (uint32_t)db_int(rows, "databases")};
        if (feed_cursor_parse(follower.stored_cursor, &follower.cursor))
            LIST_ADD(arena, reader->followers, follower);
    }
}

/* A call's id says the round, the follower and the database. */
static void ask(struct feed_reader *reader, const struct follower *follower, size_t database) {
    const struct feed_place place = follower->cursor.places[database];
    const ListEvents *request =
        PB_NEW(&reader->arena, ListEvents, .batch = place.batch, .position = place.position, .limit = MAX_EVENTS_A_PAGE,
               .types = follower->types.at, .n_types = follower->types.count);
    const uint64_t call_id = reader->round << 16 | (uint64_t)(follower - reader->followers.at) << 8 | database;
    struct envelope_writer writer = envelope_start(arena_string(&reader->arena), reader->name, clock_now());
    envelope_add(&writer, pb_choose(PB_NEW(&reader->arena, Item, .call_id = call_id), request));
    reader->unanswered += bus_call(reader->worker.bus, address_of(request, &order_databases[database]), reader->name,
                                   ENVELOPE_BYTES(writer));
}

static void take_answer(struct feed_reader *reader, const Answer *answer) {
    const size_t position = answer->call_id >> 8 & UINT8_MAX, database = answer->call_id & UINT8_MAX;
    if (answer->call_id >> 16 != reader->round || position >= reader->followers.count ||
        database >= MAX_ORDER_DATABASES)
        return;
    struct follower *follower = &reader->followers.at[position];
    reader->unanswered -= reader->unanswered > 0;
    if (answer->body_case == ANSWER__BODY_EVENT_PAGE) {
        follower->pages[database] = answer->event_page;
        reader->has_more |= answer->event_page->has_more;
    } else if (answer->body_case == ANSWER__BODY_PROBLEM && (answer->problem->code == PROBLEM__CODE__CURSOR_EXPIRED ||
                                                             answer->problem->code == PROBLEM__CODE__INVALID_REQUEST)) {
        log_error("a webhook's place in the feed is gone, so it starts at the oldest event",
                  LOG_ID("webhook_id", follower->id));
        follower->cursor.places[database] = (struct feed_place){0};
    }
}

struct open_batch {
    GString *body;
    const Event *first;
    size_t count;
};

static void close_batch(struct batch *batch, const struct follower *follower, int64_t line, struct open_batch *open,
                        struct db_columns *rows) {
    if (open->count)
        db_add_row(batch->db, rows, DB_INT(follower->id), DB_INT(line), DB_BOOL(follower->is_batched),
                   DB_TEXT(open->first->id), DB_TEXT(open->first->type), DB_INT(open->count),
                   DB_BYTES(BYTES(open->body->str, open->body->len)));
    g_string_truncate(open->body, 0);
    open->count = 0;
}

static void add_deliveries(struct batch *batch, const struct follower *follower, event_list events) {
    struct open_batch lines[LINES_OF_BATCHES];
    struct db_columns rows = {0};
    for (size_t i = 0; i < LINES_OF_BATCHES; i++)
        lines[i] = (struct open_batch){arena_string(batch->arena)};
    EACH (each, events) {
        const Event *event = *each;
        const int64_t share = follower->is_batched ? order_id_shard(event->order_id) % LINES_OF_BATCHES : 0;
        const int64_t subject =
            event->order_id ? (int64_t)event->order_id : g_str_hash(*event->buyer ? event->buyer : event->sku);
        struct open_batch *open = &lines[share];
        open->first = open->count++ ? open->first : event;
        event_append(open->body, event);
        if (!follower->is_batched || open->count == EVENTS_A_BATCH)
            close_batch(batch, follower, follower->is_batched ? -1 - share : subject, open, &rows);
    }
    for (int64_t share = 0; share < LINES_OF_BATCHES; share++)
        close_batch(batch, follower, -1 - share, &lines[share], &rows);
    db_query_columns(batch->db, &sql_add_deliveries, &rows);
}

static void wake_runner(void *reader) {
    job_runner_wake(((struct feed_reader *)reader)->runner);
}

/* Any database may have the earlier events of an order that has moved, so none is taken until all have answered. */
static void store_pages(struct batch *batch) {
    const struct feed_reader *reader = batch->context;
    EACH (follower, reader->followers) {
        struct feed_cursor cursor = follower->cursor;
        uint32_t databases = follower->databases, answered = 0, retired = 0;
        for (size_t number = 0; number < MAX_ORDER_DATABASES; number++) {
            const EventPage *page = follower->pages[number];
            if (!page)
                continue;
            answered |= 1U << number;
            databases |= page->databases;
            retired |= page->retired_databases;
        }
        databases &= ~retired;
        const event_list events = (databases & ~answered) == 0
                                      ? merge_events(batch->arena, follower->pages, SIZE_MAX, &cursor)
                                      : (event_list){0};
        const char *text = feed_cursor_format(batch->arena, &cursor);
        if ((databases != follower->databases || strcmp(text, follower->stored_cursor) != 0) &&
            db_next(db_query(batch->db, &sql_move_feed_cursor, DB_INT(follower->id), DB_TEXT(follower->stored_cursor),
                             DB_TEXT(text), DB_INT(databases)))) {
            add_deliveries(batch, follower, events);
            batch->after_commit = wake_runner;
        }
    }
}

static bool run(struct feed_reader *reader, batch_handler *handler) {
    struct error ignored; /* the lanes report an outage of the database */
    return worker_run(&reader->worker, handler, NULL, &ignored);
}

static int64_t begin_round(struct feed_reader *reader) {
    arena_drop(&reader->arena);
    memset(&reader->followers, 0, sizeof reader->followers);
    if (clock_monotonic() - reader->tidied_at >= SECONDS(1) && run(reader, tidy))
        reader->tidied_at = clock_monotonic();
    if (!run(reader, claim_webhooks) || reader->followers.count == 0)
        return LOOK_FOR_WEBHOOKS_MS;
    reader->round++;
    reader->has_more = false;
    reader->asked_at = clock_monotonic();
    EACH (follower, reader->followers)
        for (size_t number = 0; number < MAX_ORDER_DATABASES; number++)
            if (follower->databases >> number & 1)
                ask(reader, follower, number);
    return reader->unanswered ? 0 : LOOK_FOR_WEBHOOKS_MS;
}

static int64_t step(void *context) {
    struct feed_reader *reader = context;
    if (!reader->unanswered)
        return begin_round(reader);
    struct bus_message *message = mailbox_take(reader->answers, ANSWER_TIMEOUT_MS / 4);
    const Notice *notice =
        message && !bus_bounced(message) ? PB_UNPACK(&reader->arena, Notice, bus_payload(message)) : NULL;
    for (size_t i = 0; notice && i < notice->n_answers; i++)
        take_answer(reader, notice->answers[i]);
    if (message) {
        reader->unanswered -= !notice && reader->unanswered > 0;
        bus_message_free(message);
    }
    if (reader->unanswered && clock_monotonic() - reader->asked_at < ANSWER_TIMEOUT_MS)
        return 0;
    reader->unanswered = 0;
    return run(reader, store_pages) && reader->has_more ? 0 : ASK_EVERY_MS;
}

static void close_reader(void *context) {
    struct feed_reader *reader = context;
    mailbox_free(reader->answers);
    worker_drop(&reader->worker);
    arena_drop(&reader->arena);
}

bool webhook_feed_start(struct service *service, struct error *err) {
    struct feed_reader *reader = ARENA_NEW(&service->arena, struct feed_reader, .runner = service->context,
                                           .answers = mailbox_new(service->bus));
    random_fill(&reader->number, sizeof reader->number);
    g_snprintf(reader->name, sizeof reader->name, "webhooks-%" PRIx64, (uint64_t)reader->number);
    service_init_worker(service, &reader->worker, reader);
    service_add_task(service, (struct task){"webhook feed", step, close_reader, reader});
    return mailbox_subscribe(reader->answers, CHANNEL_NOTICE, reader->name, EVERY_REPLICA, err);
}
