/* What may be archived, as a pure function of what the databases say. */
#include "tools/operations/archive/archive.h"

#include <string.h>

static bool is_finished(Order__Status status) {
    return status == ORDER__STATUS__REJECTED || status == ORDER__STATUS__CANCELLED ||
           status == ORDER__STATUS__COMPLETED || status == ORDER__STATUS__REFUNDED;
}

/* Deadlines count even if the order ended before them, because their timers still come, and must find it. */
static int64_t quiet_since(const struct order_record *record) {
    const Order *order = record->order;
    int64_t latest = MAX(record->changed_at, MAX(order->expires_at, order->completes_at));
    EACH_IN (payment, order, payments)
        latest = MAX(latest, payment->status == PAYMENT__STATUS__PENDING ? INT64_MAX : payment->ended_at);
    EACH_IN (refund, order, refunds)
        latest = MAX(latest, refund->status == REFUND__STATUS__PENDING ? INT64_MAX : refund->ended_at);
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
    if (!is_finished(record->order->status))
        return KEEP_UNFINISHED;
    if (is_busy || quiet_since(record) >= cutoff)
        return KEEP_ACTIVE;
    SCOPED(findings) findings = {0};
    compare_order(scratch, record, cutoff, &findings);
    return findings.list.count ? KEEP_DISAGREEING : ARCHIVE_ORDER;
}
