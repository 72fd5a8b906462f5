#include "common/messaging/outbox_relay.h"

#include "common/base/crash_point.h"
#include "common/messaging/mailbox.h"
#include "common/messaging/queue.h"
#include "common/messaging/sql.h"

enum { MAX_NOTICES = 4096, RESEND_EVERY_MS = 500, RECEIPT_TIMEOUT_MS = 1000, MAX_RESENDS = 64, MAX_PRUNED = 5000 };

METRIC(resent, INFRASTRUCTURE, "orderly_resent_envelopes_total", "Envelopes published again for want of a receipt.");

/* The end of a queue, as it was at one moment. Once the consumer has passed it, whatever was published before that
 * moment and has no receipt is lost, not waiting. This is what holds resends back from a slow or absent consumer. */
struct mark {
    uint64_t delivered, end;
    int64_t taken_at;
};

struct outbox_relay {
    struct mailbox *receipts;
    GHashTable *marks; /* by queue */
    int64_t next_round_at, idle_timeout;
    struct outbox_metrics gauges;
};

struct outbox_relay *outbox_relay_new(const struct bus *bus, const char *database, const char *sender,
                                      int64_t idle_timeout, struct error *err) {
    struct outbox_relay *relay = g_new(struct outbox_relay, 1);
    *relay = (struct outbox_relay){.receipts = mailbox_new(bus),
                                   .marks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                                   .idle_timeout = idle_timeout,
                                   .gauges = outbox_metrics_new(database)};
    if (!mailbox_subscribe(relay->receipts, CHANNEL_NOTICE, sender, ONE_REPLICA, err))
        g_clear_pointer(&relay, outbox_relay_free);
    return relay;
}

void outbox_relay_free(struct outbox_relay *relay) {
    mailbox_free(relay->receipts);
    g_hash_table_unref(relay->marks);
    g_free(relay);
}

static void delete_receipted(struct batch *batch, struct outbox_relay *relay) {
    struct db_columns ids = {0};
    struct bus_message *message = NULL;
    for (int taken = 0; taken < MAX_NOTICES && (message = mailbox_take(relay->receipts, 0)); taken++) {
        const Notice *notice = PB_UNPACK(batch->arena, Notice, bus_payload(message));
        for (size_t i = 0; notice && i < notice->n_receipts; i++)
            db_add_row(batch->db, &ids, DB_BYTES(notice->receipts[i]));
        bus_message_free(message);
    }
    CRASH_POINT("after_taking_receipts", ids.rows > 0);
    db_query_columns(batch->db, &sql_delete_receipted, &ids);
}

enum consumer_state { CONSUMER_IDLE, CONSUMER_PAST_MARK, CONSUMER_BEHIND_MARK, CONSUMER_UNMARKED };

static enum consumer_state consumer_state(const struct mark *mark, struct queue_progress progress) {
    if (progress.waiting == 0)
        return CONSUMER_IDLE;
    if (!mark || progress.delivered < mark->delivered) /* then it was made again, and the mark is another's */
        return CONSUMER_UNMARKED;
    return progress.delivered >= mark->end ? CONSUMER_PAST_MARK : CONSUMER_BEHIND_MARK;
}

/* An envelope that nobody can open would never earn its receipt. */
static bool set_aside_if_damaged(struct batch *batch, const char *queue, bytes id, bytes body) {
    const Envelope *envelope = envelope_open(batch->arena, body);
    if (envelope && bytes_equal(envelope->id, id))
        return false;
    struct db_columns ids = {0};
    db_add_row(batch->db, &ids, DB_BYTES(id));
    db_query_columns(batch->db, &sql_delete_receipted, &ids);
    batch_store_dead_letter(batch, queue, body, "a damaged row of the outbox");
    log_later(batch->log, LEVEL_ERROR, "set a damaged envelope aside");
    return true;
}

static void resend_older_than(struct batch *batch, const char *queue, int64_t moment) {
    struct outbox_relay *relay = batch->context;
    int count = 0;
    struct db_rows *rows = db_query(batch->db, &sql_take_for_resend, DB_TEXT(queue), DB_INT(clock_monotonic() - moment),
                                    DB_INT(MAX_RESENDS));
    for (; db_next(rows); count++) {
        if (set_aside_if_damaged(batch, queue, db_bytes(rows, "envelope_id"), db_bytes(rows, "body")))
            continue;
        CRASH_POINT("before_resend", true);
        bus_publish(batch->bus, CHANNEL_QUEUE, queue, db_bytes(rows, "body"));
        CRASH_POINT("after_resend", true);
    }
    metric_add(&resent, 0, count);
    if (count == MAX_RESENDS)
        relay->next_round_at = 0;
}

static void resend(struct batch *batch, struct outbox_relay *relay, const char *queue) {
    struct queue_progress progress;
    const int64_t now = clock_monotonic();
    if (!queue_progress(batch->bus, queue, &progress))
        return;
    const struct mark *mark = g_hash_table_lookup(relay->marks, queue);
    switch (consumer_state(mark, progress)) {
    case CONSUMER_BEHIND_MARK:
        return; /* it has not reached our envelopes yet */
    case CONSUMER_IDLE:
        resend_older_than(batch, queue, now);
        break;
    case CONSUMER_PAST_MARK:
        resend_older_than(batch, queue, mark->taken_at);
        break;
    case CONSUMER_UNMARKED:
        break;
    }
    const struct mark next = {progress.delivered, progress.delivered + progress.waiting, now};
    g_hash_table_insert(relay->marks, g_strdup(queue), g_memdup2(&next, sizeof next));
}

void outbox_relay_run(struct batch *batch) {
    struct outbox_relay *relay = batch->context;
    delete_receipted(batch, relay);
    timeline_keep(batch);
    if (clock_monotonic() < relay->next_round_at)
        return;
    const int64_t started_at = clock_monotonic();
    const struct envelope_id oldest_kept = envelope_id_floor(db_now(batch->db) - INBOX_RETENTION);
    db_query(batch->db, &sql_end_stalled_sessions, DB_INT(relay->idle_timeout));
    struct db_rows *queues = db_query(batch->db, &sql_find_unreceipted, DB_INT(RECEIPT_TIMEOUT_MS));
    /* After a failure the next run must reach the database too, or it would pass for a recovery. */
    if (!db_has_failed(batch->db))
        relay->next_round_at = started_at + RESEND_EVERY_MS;
    while (db_next(queues))
        resend(batch, relay, db_text(queues, "queue"));
    outbox_metrics_measure(&relay->gauges, batch->db);
    db_query(batch->db, &sql_prune_inbox, DB_BYTES(ENVELOPE_ID(oldest_kept)), DB_INT(MAX_PRUNED));
}
