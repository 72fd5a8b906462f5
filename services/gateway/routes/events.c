/* The event feed. Its cursor is BATCH-POSITION: the place of the next event. */
#include "common/domain/addresses.h"
#include "common/json_writer.h"
#include "proto/events.pb-c.h"
#include "services/gateway/input.h"
#include "services/gateway/respond.h"
#include "services/gateway/routes/routes.h"

#include <inttypes.h>

enum { ASK_AGAIN_MS = 100 };

static exchange_handler ask;

static void on_page(struct exchange *exchange, const Answer *answer) {
    if (!respond_unless(exchange, answer, ANSWER__BODY_EVENT_PAGE))
        return;
    const EventPage *page = answer->event_page;
    if (page->events.len == 0 && !exchange_patience_is_over(exchange)) {
        exchange_set_alarm(exchange, ASK_AGAIN_MS, ask);
        return;
    }
    const Orderly__Events__V1__EventBatch *batch =
        pb_unpack(exchange->arena, &orderly__events__v1__event_batch__descriptor, page->events);
    GString *out = respond_begin_json(exchange);
    json_write_open(out, '{');
    json_write_open(json_write_key(out, "data"), '[');
    EACH_IN (event, batch, events)
        pb_write_json(out, event, FOR_STAFF);
    json_write_close(out, ']');
    json_write_text(json_write_key(out, "next_cursor"),
                    arena_printf(exchange->arena, "%" PRId64 "-%" PRId64, page->next_batch, page->next_position));
    json_write_close(out, '}');
    respond_json(exchange, 200);
}

static void ask(struct exchange *exchange) {
    exchange_call(exchange, order_database_of_shard(0)->searches, exchange->state, on_page);
}

static bool parse_cursor(const char *cursor, ListEvents *request) {
    g_auto(GStrv) parts = g_strsplit(cursor, "-", 3);
    return g_strv_length(parts) == 2 && g_ascii_string_to_signed(parts[0], 10, 1, INT64_MAX, &request->batch, NULL) &&
           g_ascii_string_to_signed(parts[1], 10, 0, INT32_MAX, &request->position, NULL);
}

void list_events(struct exchange *exchange) {
    struct input *input = input_none(exchange);
    ListEvents *request = PB_NEW(exchange->arena, ListEvents, .limit = input_limit(input));
    const char *after = input_query(input, "after");
    if (!*after) /* as the other lists call it */
        after = input_query(input, "cursor");
    if (*after && !parse_cursor(after, request))
        input_complain(input, "after", "must be the next_cursor of an earlier page");
    if (!input_is_accepted(input))
        return;
    exchange->state = request;
    exchange_read_patience(exchange, 0);
    ask(exchange);
}
