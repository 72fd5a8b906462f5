/* The event feed. Events stay in the order database that wrote them, so each database is asked in turn. */
#include "common/base/json_writer.h"
#include "services/gateway/routes/routes.h"
#include "services/gateway/rules/page_merge.h"

enum { ASK_AGAIN_MS = 100 };

struct feed {
    struct feed_cursor cursor;
    int32_t limit;

    size_t asking;         /* a database's number. The rest is of one round through them, too */
    uint32_t known, asked; /* a bit for each. Their pages name those without shards, which the map may lack */
    const EventPage *pages[MAX_ORDER_DATABASES];
    bool has_events, lacks_a_database;
};

static request_handler begin_round;
static answer_handler on_page;

static void respond_with_events(struct request *request) {
    struct feed *feed = request->state;
    const event_list events = merge_events(request->arena, feed->pages, (size_t)feed->limit, &feed->cursor);
    GString *out = respond_begin_json(request);
    json_write_open(out, '{');
    json_write_open(json_write_key(out, "data"), '[');
    EACH (event, events)
        pb_write_json(out, *event, FOR_STAFF);
    json_write_close(out, ']');
    json_write_text(json_write_key(out, "next_cursor"), feed_cursor_format(request->arena, &feed->cursor));
    json_write_close(out, '}');
    respond_json(request, 200);
}

/* A database that is down holds up only its own events. But an empty page says that the reader has caught up. */
static void end_round(struct request *request) {
    const struct feed *feed = request->state;
    if (!feed->has_events && !request_has_timed_out(request))
        request_set_alarm(request, ASK_AGAIN_MS, begin_round);
    else if (!feed->has_events && feed->lacks_a_database)
        REFUSE(request, UNAVAILABLE, "An order database does not answer, and may have events. Repeat the request.");
    else
        respond_with_events(request);
}

static void ask_next(struct request *request) {
    struct feed *feed = request->state;
    const uint32_t left = feed->known & ~feed->asked & ((1U << MAX_ORDER_DATABASES) - 1);
    if (!left) {
        end_round(request);
        return;
    }
    feed->asking = (size_t)__builtin_ctz(left);
    feed->asked |= 1U << feed->asking;
    ListEvents message = LIST_EVENTS__INIT;
    message.batch = feed->cursor.places[feed->asking].batch;
    message.position = feed->cursor.places[feed->asking].position;
    message.limit = feed->limit;
    feed->cursor.count = MAX(feed->cursor.count, feed->asking + 1);
    request_call_at(request, &order_databases[feed->asking], &message, on_page);
}

static void on_page(struct request *request, const Answer *answer) {
    struct feed *feed = request->state;
    if (answer->body_case == ANSWER__BODY_PROBLEM && answer->problem->code == PROBLEM__CODE__UNAVAILABLE) {
        feed->lacks_a_database = true;
    } else if (!respond_unless(request, answer, ANSWER__BODY_EVENT_PAGE)) {
        return;
    } else if (answer->event_page->events.len == 0) { /* not kept, since a long wait has many of these */
        feed->cursor.places[feed->asking] =
            (struct feed_place){answer->event_page->next_batch, answer->event_page->next_position};
    } else {
        feed->pages[feed->asking] = PB_UNPACK(request->arena, EventPage, pb_pack(request->arena, answer->event_page));
        feed->has_events = true;
    }
    feed->known |= answer->body_case == ANSWER__BODY_EVENT_PAGE ? answer->event_page->databases : 0;
    ask_next(request);
}

static void begin_round(struct request *request) {
    struct feed *feed = request->state;
    *feed = (struct feed){feed->cursor, feed->limit, .lacks_a_database = !shard_map_is_whole(&request->gateway->map)};
    for (size_t number = 0; number < MAX_ORDER_DATABASES; number++)
        feed->known |= (uint32_t)shard_map_knows(&request->gateway->map, number, clock_monotonic()) << number;
    ask_next(request);
}

void list_events(struct request *request) {
    struct input *input = input_none(request);
    struct feed *feed = ARENA_NEW(request->arena, struct feed, .limit = input_limit(input));
    const char *after = input_query(input, "after");
    if (!*after) /* as the other lists call it */
        after = input_query(input, "cursor");
    if (*after && !feed_cursor_parse(after, &feed->cursor))
        input_complain(input, "after", "must be the next_cursor of an earlier page");
    if (!input_is_accepted(input))
        return;
    request->state = feed;
    request_read_timeout(request, 0);
    begin_round(request);
}
