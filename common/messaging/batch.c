#include "common/messaging/batch.h"

#include "common/base/crash_point.h"
#include "common/messaging/heartbeat.h"
#include "common/messaging/sql.h"

#include <string.h>

METRIC(dead_letters, INFRASTRUCTURE, "orderly_dead_letters_total",
       "Items that were set aside in the dead-letter table.");

static struct envelope_writer *writer_for(struct batch *batch, enum channel channel, const char *address,
                                          bool is_deferred) {
    EACH (open, batch->outgoing)
        if (open->channel == channel && open->is_deferred == is_deferred && !envelope_is_full(&open->writer) &&
            strcmp(open->address, address) == 0)
            return &open->writer;
    struct outgoing fresh = {
        channel, arena_text(batch->arena, address), {.packed = arena_string(batch->arena)}, is_deferred};
    if (channel == CHANNEL_QUEUE) {
        fresh.writer = envelope_start(fresh.writer.packed, batch->sender, clock_now() + batch->clock_offset);
        g_string_append_len(fresh.writer.packed, (const char *)batch->entry.known.data, (gssize)batch->entry.known.len);
    }
    LIST_ADD(batch->arena, batch->outgoing, fresh);
    return &batch->outgoing.at[batch->outgoing.count - 1].writer;
}

static void add_item(struct envelope_writer *writer, bytes trace, const void *message) {
    Item item = ITEM__INIT;
    item.trace = trace;
    envelope_add(writer, pb_choose(&item, message));
}

void batch_send(struct batch *batch, const char *queue, bytes trace, const void *message) {
    add_item(writer_for(batch, CHANNEL_QUEUE, queue, false), trace, message);
}

void batch_send_later(struct batch *batch, const char *queue, bytes trace, const void *message) {
    add_item(writer_for(batch, CHANNEL_QUEUE, queue, true), trace, message);
}

static void notify(struct batch *batch, const char *address, const Notice *part) {
    pb_append(writer_for(batch, CHANNEL_NOTICE, address, false)->packed, part);
}

void batch_add_answer(struct batch *batch, const char *caller, const Answer *answer, const void *body) {
    if (!answer->call_id || !bus_is_address(caller))
        return;
    Answer narrow = *answer;
    struct pb_narrow_type room;
    pb_narrow(body ? pb_choose(&narrow, body) : &narrow, &room);
    Notice part = NOTICE__INIT;
    part.answers = (Answer *[]){&narrow};
    part.n_answers = 1;
    notify(batch, caller, &part);
}

void batch_answer_too_new(struct batch *batch, const struct work *work) {
    batch_answer(batch, work,
                 PB_NEW(batch->arena, Problem, .code = PROBLEM__CODE__UNAVAILABLE,
                        .detail = "This replica does not know that request yet. Repeat it."));
}

void batch_announce(struct batch *batch, const Announcement *announcement) {
    Notice part = NOTICE__INIT;
    part.announcements = (Announcement **)&announcement;
    part.n_announcements = 1;
    notify(batch, EVERY_GATEWAY, &part);
}

void batch_add_receipt(struct batch *batch, const Envelope *envelope) {
    Notice part = NOTICE__INIT;
    part.receipts = (bytes *)&envelope->id;
    part.n_receipts = 1;
    notify(batch, envelope->sender, &part);
}

void batch_store_dead_letter(struct batch *batch, const char *queue, bytes body, const char *reason) {
    g_autofree char *valid_reason = g_utf8_make_valid(reason, -1);
    db_query(batch->db, &sql_add_dead_letter, DB_TEXT(queue), DB_TEXT(valid_reason), DB_BYTES(body));
    batch_count(batch, &dead_letters, 0);
}

void batch_dead_letter(struct batch *batch, const struct work *work, const char *reason) {
    log_later(batch->log, LEVEL_ERROR, "set an item aside", LOG_TEXT("error", reason), LOG_TRACE(work->item->trace));
    if (!batch->queue) {
        batch_answer(batch, work,
                     PB_NEW(batch->arena, Problem, .code = PROBLEM__CODE__INTERNAL_ERROR,
                            .detail = "The request could not be handled. The service's log has the cause."));
        return;
    }
    Envelope alone = *work->envelope;
    alone.items = (Item **)&work->item;
    alone.n_items = 1;
    batch_store_dead_letter(batch, batch->queue, pb_pack(batch->arena, &alone), reason);
}

void batch_count(struct batch *batch, struct metric *metric, unsigned series) {
    LIST_ADD(batch->arena, batch->tallies, (struct tally){metric, series});
}

void batch_save(struct batch *batch) {
    struct db_columns rows = {0};
    EACH (outgoing, batch->outgoing)
        if (outgoing->channel == CHANNEL_QUEUE)
            db_add_row(batch->db, &rows, DB_BYTES(ENVELOPE_ID(outgoing->writer.id)), DB_TEXT(outgoing->address),
                       DB_BYTES(ENVELOPE_BYTES(outgoing->writer)), DB_INT(outgoing->writer.item_count));
    db_query_columns(batch->db, &sql_add_to_outbox, &rows);
}

static bool is_announcement(const struct outgoing *outgoing) {
    return strcmp(outgoing->address, EVERY_GATEWAY) == 0;
}

/* In a lane that reads a queue, the first of these holds a receipt. */
G_GNUC_UNUSED static bool is_reply(const struct outgoing *outgoing) {
    return outgoing->channel == CHANNEL_NOTICE && !is_announcement(outgoing);
}

static void publish(const struct batch *batch, const struct outgoing *outgoing) {
    CRASH_POINT("before_publish", outgoing->channel == CHANNEL_QUEUE);
    CRASH_POINT("before_receipt", batch->queue && is_reply(outgoing));
    G_GNUC_UNUSED const bool is_sent =
        bus_publish(batch->bus, outgoing->channel, outgoing->address, ENVELOPE_BYTES(outgoing->writer));
    CRASH_POINT("after_publish", is_sent && outgoing->channel == CHANNEL_QUEUE);
    CRASH_POINT("after_receipt", is_sent && batch->queue && is_reply(outgoing));
}

/* Publishing may fail unnoticed: an envelope stays in the outbox until its receipt, and callers ask again. */
void batch_release(struct batch *batch) {
    timeline_note_commit(batch);
    if (batch->after_commit)
        batch->after_commit(batch->context);
    EACH (tally, batch->tallies)
        metric_add(tally->metric, tally->series, 1);
    EACH (span, batch->spans) {
        span->batch_size = (int64_t)batch->work.count;
        span_end(span);
    }
    log_flush(batch->log);
    EACH (outgoing, batch->outgoing)
        if (is_announcement(outgoing))
            heartbeat_send(batch->heartbeat, outgoing->writer.packed);
    EACH (outgoing, batch->outgoing)
        if (!is_announcement(outgoing) && !outgoing->is_deferred)
            publish(batch, outgoing);
}
