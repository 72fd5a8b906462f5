/* Copies new events to the NATS stream, at least once each. */
#include "services/order/handlers/handlers.h"
#include "services/order/store/event_writer.h"
#include "services/order/store/progress.h"
#include "services/order/store/sql.h"

enum { MAX_PUBLISHED_EVENTS = 4096, STREAM_DAYS = 7 };

METRIC(published, INFRASTRUCTURE, "orderly_event_batches_published_total",
       "Batches of public events that the stream has taken.");

static bool declare_stream(const struct bus *bus) {
    struct error err;
    uint64_t last_sequence = 0;
    if (bus_declare_stream(bus, CHANNEL_EVENTS, ORDER_EVENTS, DAYS(STREAM_DAYS), &last_sequence, &err))
        return true;
    log_warning("events wait for their stream", LOG_ERROR(&err));
    return false;
}

static bool publish(const struct bus *bus, bytes body) {
    return bus_store(bus, CHANNEL_EVENTS, ORDER_EVENTS, body);
}

/* Publishes rows that earlier rounds numbered and committed, so nothing here can still be rolled back. */
static void publish_numbered(struct batch *batch) {
    const int64_t start = job_progress(batch->db, JOB_PUBLISHING);
    int64_t reached = start;
    struct db_rows *rows = db_query(batch->db, &sql_read_events, DB_INT(start + 1), DB_INT(MAX_PUBLISHED_EVENTS));
    const int64_t stop_at = clock_monotonic() + SECONDS(1) / 2; /* well within the transaction's time-out */
    while (db_next(rows) && clock_monotonic() < stop_at) {
        const bytes body = db_bytes(rows, "body");
        if (!events_unpack(batch->arena, body))
            batch_store_dead_letter(batch, ORDER_EVENTS, body, "a damaged batch of events");
        else if (!db_bool(rows, "is_of_stock") && !publish(batch->bus, body) &&
                 !(declare_stream(batch->bus) && publish(batch->bus, body)))
            break;
        reached = db_int(rows, "number");
    }
    if (reached > start)
        job_save_progress(batch->db, JOB_PUBLISHING, reached);
    metric_add(&published, 0, reached - start);
    batch->more_waiting = reached > start;
}

void order_publish_events(struct batch *batch) {
    static _Thread_local int64_t next_check_at; /* consumers need the stream before the first event */
    if (bus_is_connected(batch->bus) && clock_monotonic() >= next_check_at) {
        declare_stream(batch->bus);
        next_check_at = clock_monotonic() + SECONDS(5);
    }
    if (!job_take(batch->db, JOB_PUBLISHING))
        return;
    if (bus_is_connected(batch->bus))
        publish_numbered(batch);
    if (!batch->more_waiting)
        events_number(batch->db);
}
