#include "services/order/events.h"

#include "common/domain/addresses.h"
#include "common/domain/page.h"
#include "common/domain/problem.h"
#include "order_statements.h"
#include "proto/events.pb-c.h"
#include "services/order/store.h"

#include <inttypes.h>

#define NUMBERING "number events"
#define PUBLISHING "publish events"

enum { MAX_NUMBERED = 2000, MAX_PUBLISHED_EVENTS = 4096, STREAM_DAYS = 7, MAX_PAGE_BYTES = 512 * 1024 };

typedef Orderly__Events__V1__EventBatch EventBatch;
typedef Orderly__Events__V1__Event Event;
typedef Orderly__Events__V1__EventLine EventLine;

METRIC(published, INFRASTRUCTURE, "orderly_event_batches_published_total",
       "Batches of public events that the stream has taken.");

static void append_event(GString *packed, Event *event) {
    EventBatch part = ORDERLY__EVENTS__V1__EVENT_BATCH__INIT;
    part.events = &event;
    part.n_events = 1;
    pb_append(packed, &part);
}

static void close_row(struct event_writer *writer, struct batch *batch) {
    if (!writer->count)
        return;
    db_add_row(batch->db, &writer->rows, DB_INT(writer->count),
               DB_BYTES(BYTES(writer->packed->str, writer->packed->len)));
    g_string_truncate(writer->packed, 0);
    writer->count = 0;
}

/* The public message has no const strings, so that its file needs no import. Packing only reads them. */
static EventLine **describe_lines(struct arena *arena, const Order *order) {
    EventLine **lines = arena_alloc(arena, order->n_lines * sizeof(EventLine *));
    for (size_t i = 0; i < order->n_lines; i++) {
        const Line *line = order->lines[i];
        lines[i] = ARENA_NEW(arena, EventLine, .base.descriptor = &orderly__events__v1__event_line__descriptor,
                             .sku = (char *)line->sku, .quantity = line->quantity, .unit_price = line->unit_price,
                             .seller = (char *)line->seller);
    }
    return lines;
}

void events_add(struct event_writer *writer, struct batch *batch, const Order *order, const char *type, int64_t now) {
    char id[80];
    g_snprintf(id, sizeof id, "%" PRIu64 ".%" PRId64 "%s", order->id, order->version, strchr(type, '.'));
    struct short_text status = status_name(order->status),
                      placed_by = pb_enum_name(&order__placer__descriptor, (int)order->placed_by);
    if (!writer->packed)
        writer->packed = arena_string(batch->arena);
    append_event(writer->packed, &(Event){.base.descriptor = &orderly__events__v1__event__descriptor,
                                          .id = id,
                                          .type = (char *)type,
                                          .order_id = order->id,
                                          .version = order->version,
                                          .at = now,
                                          .buyer = (char *)order->buyer,
                                          .status = status.text,
                                          .currency = (char *)order->currency,
                                          .total = order->total,
                                          .refunded_total = order->refunded_total,
                                          .lines = describe_lines(batch->arena, order),
                                          .n_lines = order->n_lines,
                                          .metadata = order->metadata,
                                          .placed_by = placed_by.text,
                                          .discount = order->discount});
    if (++writer->count == ENVELOPE_FULL_ITEMS || writer->packed->len >= ENVELOPE_FULL_BYTES)
        close_row(writer, batch);
}

void events_save(struct event_writer *writer, struct batch *batch) {
    close_row(writer, batch);
    db_query_columns(batch->db, &sql_add_events, &writer->rows);
}

static void number_events(struct db *db) {
    db_query(db, &sql_wait_for_job, DB_TEXT(NUMBERING));
    db_query(db, &sql_number_events, DB_TEXT(NUMBERING), DB_INT(MAX_NUMBERED));
}

static bool declare_stream(const struct bus *bus) {
    struct error err;
    uint64_t last_sequence = 0;
    if (bus_declare_stream(bus, CHANNEL_EVENTS, ORDER_EVENTS, DAYS(STREAM_DAYS), &last_sequence, &err))
        return true;
    log_warning("events wait for their stream", LOG_ERROR(&err));
    return false;
}

static bool publish(const struct bus *bus, bytes body) {
    return js_Publish(NULL, bus->jetstream, bus_subject(CHANNEL_EVENTS, ORDER_EVENTS).text, body.data, (int)body.len,
                      NULL, NULL) == NATS_OK;
}

/* Publishes rows that earlier rounds numbered and committed, so nothing here can still be rolled back. */
static void publish_numbered(struct batch *batch) {
    const int64_t start = store_progress(batch->db, PUBLISHING);
    int64_t reached = start;
    struct db_rows *rows = db_query(batch->db, &sql_read_events, DB_INT(start + 1), DB_INT(MAX_PUBLISHED_EVENTS));
    const int64_t stop_at = clock_monotonic() + SECONDS(1) / 2; /* well within the transaction's time-out */
    while (db_next(rows) && clock_monotonic() < stop_at) {
        const bytes body = db_bytes(rows, "body");
        if (!publish(batch->bus, body) && !(declare_stream(batch->bus) && publish(batch->bus, body)))
            break;
        reached = db_int(rows, "number");
    }
    if (reached > start)
        db_query(batch->db, &sql_save_progress, DB_TEXT(PUBLISHING), DB_INT(reached));
    metric_add(&published, 0, reached - start);
    batch->more_waiting = reached > start;
}

void events_publish(struct batch *batch) {
    static _Thread_local int64_t next_check_at; /* consumers need the stream before the first event */
    if (bus_is_connected(batch->bus) && clock_monotonic() >= next_check_at) {
        declare_stream(batch->bus);
        next_check_at = clock_monotonic() + SECONDS(5);
    }
    if (!store_take_job(batch->db, PUBLISHING))
        return;
    if (bus_is_connected(batch->bus))
        publish_numbered(batch);
    if (!batch->more_waiting)
        number_events(batch->db);
}

static void fill_page(struct batch *batch, EventPage *page, struct db_rows *rows, int64_t limit) {
    GString *packed = arena_string(batch->arena);
    do {
        const EventBatch *stored =
            pb_unpack(batch->arena, &orderly__events__v1__event_batch__descriptor, db_bytes(rows, "body"));
        if (!stored) {
            db_fail(batch->db, ERROR_POISON, "event batch %" PRId64 " is damaged", db_int(rows, "number"));
            return;
        }
        page->next_batch = db_int(rows, "number");
        for (; (size_t)page->next_position < stored->n_events && limit > 0 && packed->len < MAX_PAGE_BYTES; limit--) {
            PB_ADD(batch->arena, page, batches, page->next_batch);
            PB_ADD(batch->arena, page, positions, page->next_position);
            append_event(packed, stored->events[page->next_position++]);
        }
        if ((size_t)page->next_position < stored->n_events)
            break;
        page->next_batch++;
        page->next_position = 0;
    } while (db_next(rows));
    page->events = BYTES(packed->str, packed->len);
}

const void *events_list(struct batch *batch, const ListEvents *request) {
    number_events(batch->db); /* so that a caller sees what it has just done */
    const int64_t newest = store_progress(batch->db, NUMBERING), limit = CLAMP(request->limit, 1, PAGE_MAX_LIMIT);
    if (request->batch > newest + 1 || request->position < 0 || request->position > ENVELOPE_FULL_ITEMS)
        return problem_in_field(batch->arena, "after", "is not a cursor that this feed has given");
    struct db_rows *rows =
        db_query(batch->db, &sql_read_events, DB_INT(request->batch), DB_INT(request->position + limit));
    const bool has_rows = db_next(rows);
    const int64_t first = has_rows ? db_int(rows, "number") : newest + 1;
    if (request->batch > 0 && first > request->batch)
        return PROBLEM(batch->arena, CURSOR_EXPIRED, "Events after this cursor are no longer kept. Start without one.");
    EventPage *page = PB_NEW(batch->arena, EventPage, .next_batch = first, .next_position = request->position);
    if (has_rows)
        fill_page(batch, page, rows, limit);
    page->has_more = page->next_batch <= newest;
    return page;
}
