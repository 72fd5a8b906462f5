#include "common/domain/routing.h"
#include "common/messaging/batch.h"
#include "tools/operations/reconcile/reconciliation.h"

#include <string.h>

#define ACTOR "cli:reconcile"

/* Another merchant's bill must not bury the queue. */
enum { MAX_NEW_ENTRIES = 10000 };

static struct queue_entry entry_of(const struct finding *finding) {
    return (struct queue_entry){finding_kind_name(finding->kind), finding->detail, finding->about};
}

/* An operator's word settles a finding, unless wrong counts go on deciding what is sold. */
static bool is_accepted(const struct finding *finding, const struct queue_entry *entry) {
    return entry->resolved_by && strcmp(entry->resolved_by, ACTOR) != 0 && finding->kind != STOCK_LEDGER &&
           finding->kind != STOCK_COUNT;
}

static void find_entries(struct db *db, const struct findings *findings) {
    queue_entry_list entries = {0};
    EACH (finding, findings->list)
        LIST_ADD(db_arena(db), entries, entry_of(finding));
    payment_find_entries(db, entries);
    EACH (entry, entries) {
        struct finding *finding = &findings->list.at[entry - entries.at];
        finding->entry = entry->id ? entry->id : finding->entry;
        finding->is_accepted = is_accepted(finding, entry);
    }
}

static bool queue(struct reconciliation *run, const struct findings *findings, struct error *err) {
    const struct connection *payment = run->connections.payment;
    find_entries(payment->db, findings);
    queue_entry_list entries = {0};
    EACH (finding, findings->list)
        if (!finding->entry && run->report.queued + (int64_t)entries.count < MAX_NEW_ENTRIES)
            LIST_ADD(&run->connections.page, entries, entry_of(finding));
    GHashTable *new_ids = payment_add_entries(payment->db, entries);
    if (!connection_commit(payment, err))
        return false;
    if (entries.count > 0)
        find_entries(payment->db, findings);
    run->report.queued += g_hash_table_size(new_ids);
    EACH (finding, findings->list)
        finding->is_new = g_hash_table_remove(new_ids, ID_KEY(finding->entry));
    return connection_commit(payment, err);
}

/* A repair leaves from the outbox that the lost message would have left from, and that service's relay publishes it. */
static bool send_repairs(struct connections *connections, finding_refs findings, struct error *err) {
    struct arena *arena = &connections->page;
    EACH (from, connections->all) {
        struct batch batch = {.arena = arena, .db = from->db, .sender = from->sender};
        EACH (finding, findings) {
            const struct connection *orders = connection_of_order(connections, (*finding)->about.order_id);
            if (from != ((*finding)->repair_origin == SENT_BY_PAYMENT ? connections->payment : orders))
                continue;
            if (batch.outgoing.count == 0)
                batch.clock_offset = db_now(from->db) - clock_now();
            const ProtobufCMessage *message = pb_chosen(PB_UNPACK(arena, Item, (*finding)->repair));
            batch_send(&batch, address_of(message, orders->orders), BYTES(NULL, 0), message);
        }
        batch_save(&batch);
    }
    return connections_commit(connections, err);
}

static bool repair(struct reconciliation *run, struct findings *findings, repair_verifier *verify, struct error *err) {
    finding_refs safe = {0};
    EACH (finding, findings->list)
        if (finding->repair.len > 0 && !finding->is_accepted)
            LIST_ADD(&findings->arena, safe, finding);
    if (safe.count == 0)
        return true;
    if (!send_repairs(&run->connections, safe, err))
        return false;
    if (!connections_await_messages(&run->connections, err) || !verify(run, safe, err))
        return error_wrap(err, "repairs were sent, but their effect is not known");

    const struct connection *payment = run->connections.payment;
    id_list entries = {0};
    EACH (finding, safe)
        if ((*finding)->is_repaired)
            LIST_ADD(&findings->arena, entries, (uint64_t)(*finding)->entry);
    payment_resolve_repaired(payment->db, entries, ACTOR);
    return connection_commit(payment, err);
}

static void report_finding(struct reconciliation_report *report, const struct finding *finding) {
    if (finding->is_accepted) {
        report->accepted++;
        return;
    }
    report->show_finding(report, finding);
    report->findings++;
    report->unqueued += !finding->entry;
    report->repairable += finding->repair.len > 0 && !finding->is_repaired;
    report->repaired += finding->is_repaired;
}

bool reconciliation_conclude(struct reconciliation *run, struct findings *findings, repair_verifier *verify,
                             struct error *err) {
    EACH (finding, findings->list)
        if (finding->needs_recovery && !run->recovers)
            finding->repair.len = 0;
    const bool went_well = queue(run, findings, err) && (!run->repairs || repair(run, findings, verify, err));
    EACH (finding, findings->list)
        report_finding(&run->report, finding);
    findings_drop(findings);
    arena_drop(&run->connections.page);
    return went_well;
}
