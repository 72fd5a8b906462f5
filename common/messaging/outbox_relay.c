#include "common/keeper.h"

#include "common/crash_point.h"
#include "common/gauges.h"
#include "common/queue.h"
#include "messaging_statements.h"

enum { MAX_NOTICES = 4096, RESEND_EVERY_MS = 500, PATIENCE_MS = 1000, MAX_RESENDS = 64, MAX_PRUNED = 5000 };

METRIC(resent, INFRASTRUCTURE, "orderly_resent_envelopes_total", "Envelopes published again for want of a receipt.");

/* The end of a queue, as it was at one moment. Once the consumer has passed it, whatever was published before that
 * moment and has no receipt is lost, not waiting. This is what holds resends back from a slow or absent consumer. */
struct mark {
    uint64_t delivered, end;
    int64_t taken_at;
};

struct keeper {
    natsSubscription *receipts;
    GHashTable *marks; /* by queue */
    int64_t next_round_at;
    struct gauges gauges;
};

struct keeper *keeper_new(const struct bus *bus, const char *database, const char *sender, struct error *err) {
    struct keeper keeper = {.gauges = gauges_new(database)};
    if (!bus_listen(bus, CHANNEL_NOTICE, sender, &keeper.receipts, err))
        return NULL;
    keeper.marks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return g_memdup2(&keeper, sizeof keeper);
}

void keeper_free(struct keeper *keeper) {
    natsSubscription_Destroy(keeper->receipts);
    g_hash_table_unref(keeper->marks);
    g_free(keeper);
}

static void delete_receipted(struct batch *batch, struct keeper *keeper) {
    struct db_columns ids = {0};
    natsMsg *message = NULL;
    for (int taken = 0; taken < MAX_NOTICES && (message = bus_next(keeper->receipts, 0)); taken++) {
        const Notice *notice = PB_UNPACK(batch->arena, Notice, bus_payload(message));
        for (size_t i = 0; notice && i < notice->n_receipts; i++)
            db_add_row(batch->db, &ids, DB_BYTES(notice->receipts[i]));
        natsMsg_Destroy(message);
    }
    CRASH_POINT("after_taking_receipts", ids.rows > 0);
    db_query_columns(batch->db, &sql_delete_receipted, &ids);
}

/* The latest moment before which the consumer has been given all that the broker holds; 0 if none is known. */
static int64_t caught_up_at(struct batch *batch, struct keeper *keeper, const char *queue) {
    struct queue_progress progress;
    const int64_t now = clock_monotonic();
    if (!queue_progress(batch->bus, queue, &progress))
        return 0;
    const struct mark *mark = g_hash_table_lookup(keeper->marks, queue);
    if (mark && progress.waiting > 0 && progress.delivered >= mark->delivered && progress.delivered < mark->end)
        return 0;
    const int64_t passed_at = mark && progress.delivered >= mark->end ? mark->taken_at : 0;
    const struct mark next = {progress.delivered, progress.delivered + progress.waiting, now};
    g_hash_table_insert(keeper->marks, g_strdup(queue), g_memdup2(&next, sizeof next));
    return progress.waiting == 0 ? now : passed_at;
}

static void resend(struct batch *batch, struct keeper *keeper, const char *queue) {
    const int64_t caught_up = caught_up_at(batch, keeper, queue);
    if (!caught_up)
        return;
    int count = 0;
    struct db_rows *rows = db_query(batch->db, &sql_take_for_resend, DB_TEXT(queue),
                                    DB_INT(clock_monotonic() - caught_up), DB_INT(MAX_RESENDS));
    for (; db_next(rows); count++) {
        CRASH_POINT("before_resend", true);
        bus_publish(batch->bus, CHANNEL_QUEUE, queue, db_bytes(rows, "body"));
        CRASH_POINT("after_resend", true);
    }
    metric_add(&resent, 0, count);
    if (count == MAX_RESENDS)
        keeper->next_round_at = 0;
}

void keeper_run(struct batch *batch) {
    struct keeper *keeper = batch->context;
    delete_receipted(batch, keeper);
    if (clock_monotonic() < keeper->next_round_at)
        return;
    const int64_t started_at = clock_monotonic();
    const struct envelope_id oldest_kept = envelope_id_floor(db_now(batch->db) - ENVELOPE_MEMORY);
    struct db_rows *queues = db_query(batch->db, &sql_find_unreceipted, DB_INT(PATIENCE_MS));
    /* After a failure the next run must reach the database too, or it would pass for a recovery. */
    if (db_is_sound(batch->db))
        keeper->next_round_at = started_at + RESEND_EVERY_MS;
    while (db_next(queues))
        resend(batch, keeper, db_text(queues, "queue"));
    gauges_measure(&keeper->gauges, batch->db);
    db_query(batch->db, &sql_prune_inbox, DB_BYTES(ENVELOPE_ID(oldest_kept)), DB_INT(MAX_PRUNED));
}
