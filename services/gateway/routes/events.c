/* The event feed. Events stay in the order database that wrote them, so each database is asked in turn. */
#include "common/base/json_writer.h"
#include "services/gateway/routes/routes.h"
#include "services/gateway/rules/page_merge.h"

enum { ASK_AGAIN_MS = 100, LONGEST_SEARCH_MS = 10000 };

struct feed {
    struct feed_cursor cursor;
    int32_t limit;
    text_list types;
    request_handler *go_on; /* once a round has ended with something to say */
    void *caller;           /* its own state */

    size_t asking;         /* a database's number. The rest is of one round through them, too */
    uint32_t known, asked; /* a bit for each. Their pages name those without shards, which the map may lack */
    const EventPage *pages[MAX_ORDER_DATABASES];
    bool has_events, has_more, lacks_a_database;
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
    struct feed *feed = request->state;
    const bool is_searching =
        !feed->has_events && feed->has_more && clock_monotonic() - request->began_at < LONGEST_SEARCH_MS;
    const bool lacks_a_start = feed->lacks_a_database && feed->cursor.places[MAX_ORDER_DATABASES - 1].batch == FEED_NOW;
    for (size_t number = 0; number < MAX_ORDER_DATABASES;
         number++) /* all of a later database's events are still to come */
        if (feed->cursor.places[number].batch == FEED_NOW)
            feed->cursor.places[number].batch = 1;
    if (is_searching && !lacks_a_start)
        begin_round(request);
    else if (!feed->has_events && !request_has_timed_out(request) && !lacks_a_start)
        request_set_alarm(request, ASK_AGAIN_MS, begin_round);
    else if (lacks_a_start || (!feed->has_events && feed->lacks_a_database))
        REFUSE(request, UNAVAILABLE, "An order database does not answer, and may have events. Repeat the request.");
    else
        feed->go_on(request);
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
    message.types = feed->types.at;
    message.n_types = feed->types.count;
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
        feed->has_more |= answer->event_page->has_more;
    } else {
        feed->pages[feed->asking] = PB_UNPACK(request->arena, EventPage, pb_pack(request->arena, answer->event_page));
        feed->has_events = true;
    }
    feed->known |= answer->body_case == ANSWER__BODY_EVENT_PAGE ? answer->event_page->databases : 0;
    ask_next(request);
}

uint32_t known_databases(const struct request *request) {
    uint32_t known = 0;
    for (size_t number = 0; number < MAX_ORDER_DATABASES; number++)
        known |= (uint32_t)shard_map_knows(&request->gateway->map, number, clock_monotonic()) << number;
    return known;
}

static void begin_round(struct request *request) {
    struct feed *feed = request->state;
    *feed = (struct feed){feed->cursor, feed->limit,  feed->types,
                          feed->go_on,  feed->caller, .lacks_a_database = !shard_map_is_whole(&request->gateway->map)};
    feed->known = known_databases(request);
    ask_next(request);
}

static void start_now(struct feed_cursor *cursor) {
    for (size_t number = 0; number < MAX_ORDER_DATABASES; number++)
        cursor->places[number].batch = FEED_NOW;
}

void check_event_types(struct input *input, text_list types) {
    EACH (type, types)
        if (!g_strv_contains(event_types, *type))
            input_complain(input, "types", "must be types of event, such as order.paid");
}

void list_events(struct request *request) {
    struct input *input = input_none(request);
    struct feed *feed =
        ARENA_NEW(request->arena, struct feed, .limit = input_limit(input), .go_on = respond_with_events);
    g_auto(GStrv) types = g_strsplit(input_query(input, "types"), ",", -1);
    for (char **type = types; *type; type++)
        LIST_ADD(request->arena, feed->types, arena_text(request->arena, *type));
    check_event_types(input, feed->types);
    const char *after = input_query(input, "after");
    if (!*after) /* as the other lists call it */
        after = input_query(input, "cursor");
    if (strcmp(after, "now") == 0)
        start_now(&feed->cursor);
    else if (*after && !feed_cursor_parse(after, &feed->cursor))
        input_complain(input, "after", "must be now, or the next_cursor of an earlier page");
    if (!input_is_accepted(input))
        return;
    request->state = feed;
    request_read_timeout(request, 0);
    begin_round(request);
}

static void send_with_cursor(struct request *request) {
    const struct feed *feed = request->state;
    WebhookCall *call = feed->caller;
    call->feed_cursor = feed_cursor_format(request->arena, &feed->cursor);
    call->databases = feed->known;
    request_call(request, call, respond_with_answer);
}

void call_with_end_of_feed(struct request *request, WebhookCall *call) {
    struct feed *feed = request->state =
        ARENA_NEW(request->arena, struct feed, .limit = 1, .go_on = send_with_cursor, .caller = call);
    start_now(&feed->cursor);
    begin_round(request);
}
