/* What may be archived, as a pure function of what the databases say. */
#include "tools/operations/archive/archive.h"

#include <string.h>

static bool is_finished(const Order *order) {
    if (order->refund_request || order->refund_owed > 0)
        return false;
    EACH_IN (line, order, lines)
        if (order->status == ORDER__STATUS__COMPLETED &&
            line->unsent + line->unrefunded_cancelled + line->unrefunded_returned > 0)
            return false;
    return order->status == ORDER__STATUS__REJECTED || order->status == ORDER__STATUS__CANCELLED ||
           order->status == ORDER__STATUS__COMPLETED || order->status == ORDER__STATUS__REFUNDED;
}

/* Deadlines count even if the order ended before them, because their timers still come, and must find it. */
static int64_t quiet_since(const struct order_record *record) {
    const Order *order = record->order;
    int64_t latest = MAX(record->changed_at, MAX(order->expires_at, order->completes_at));
    EACH_IN (payment, order, payments)
        latest = MAX(latest, payment->status == PAYMENT__STATUS__PENDING ? INT64_MAX : payment->ended_at);
    EACH_IN (refund, order, refunds)
        latest = MAX(latest, refund->status == REFUND__STATUS__PENDING ? INT64_MAX : refund->ended_at);
    EACH_IN (dispute, order, disputes)
        latest = MAX(latest, dispute->status == DISPUTE__STATUS__OPEN ? INT64_MAX : dispute->updated_at);
    EACH_IN (restock, order, restocks)
        latest = MAX(latest, restock->created_at);
    return latest;
}

static bool has_leftovers(const struct order_record *record) {
    bool has_any = record->charges.count + record->refunds.count > 0;
    EACH (hold, record->holds) {
        if (strcmp(hold->state, "held") == 0)
            return false;
        has_any |= !hold->uses_allowance;
    }
    return has_any;
}

enum archive_verdict archive_judge(struct arena *scratch, const struct order_record *record, bool is_busy,
                                   int64_t cutoff) {
    if (record->is_damaged)
        return KEEP_DISAGREEING;
    if (!record->order)
        return !is_busy && has_leftovers(record) ? ARCHIVE_LEFTOVERS : KEEP_REST;
    if (!is_finished(record->order))
        return KEEP_UNFINISHED;
    if (is_busy || quiet_since(record) >= cutoff)
        return KEEP_ACTIVE;
    SCOPED(findings) findings = {0};
    compare_order(scratch, record, cutoff, &findings);
    return findings.list.count ? KEEP_DISAGREEING : ARCHIVE_ORDER;
}
