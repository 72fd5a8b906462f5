#include "common/domain/ids.h"
#include "tools/operations/reconcile/compare/compare.h"

#include <inttypes.h>

/* Far beyond any backlog of timers. */
#define OVERDUE_AFTER HOURS(1)

bool is_paid_status(Order__Status status) {
    return status >= ORDER__STATUS__PAID && status <= ORDER__STATUS__REFUNDED;
}

struct topic topic_of_order(struct arena *arena, uint64_t order_id) {
    return (struct topic){order_id, .reference = id_format(arena, order_id)};
}

/* When it must stop holding stock unless it is paid; 0 if it holds none on those terms. */
static int64_t deadline_of(const Order *order) {
    if (order->status == ORDER__STATUS__PENDING_PAYMENT || order->status == ORDER__STATUS__PAYING)
        return order->cancellation ? order->cancellation->give_up_at : order->expires_at;
    return 0;
}

static void check_deadline(struct arena *scratch, const Order *order, int64_t now, struct findings *findings) {
    const int64_t deadline = deadline_of(order);
    if (!deadline || now - OVERDUE_AFTER < deadline)
        return;
    findings_add(findings, ORDER_OVERDUE, topic_of_order(scratch, order->id),
                 "Order %" PRIu64 " still holds stock, though it was to end at %s.", order->id,
                 time_format(deadline).text);
    findings_offer_repair(findings, SENT_BY_ORDER,
                          PB_NEW(scratch, TimerDue, .subject_id = order->id, .due_at = deadline));
}

static void check_lines(struct arena *scratch, const Order *order, struct findings *findings) {
    int64_t total = order->shipping_fee + order->shipping_tax;
    bool is_even = true;
    EACH_IN (line, order, lines) {
        total += line->total;
        is_even &= line->unsent >= 0 && line->restocked <= line->cancelled + line->returned;
    }
    if (!is_even || total != order->total)
        findings_add(findings, ORDER_AMOUNTS, topic_of_order(scratch, order->id),
                     "The lines of order %" PRIu64 " do not add up to %s.", order->id,
                     is_even ? "its total" : "what it has shipped, refunded and restocked");
}

void compare_order(struct arena *scratch, const struct order_record *record, int64_t now, struct findings *findings) {
    if (record->is_damaged) {
        findings_add(findings, ORDER_DAMAGED, topic_of_order(scratch, record->order_id),
                     "The document of order %" PRIu64 " cannot be read.", record->order_id);
        return;
    }
    const size_t earlier = findings->list.count;
    if (record->order && record->order->has_line_amounts)
        check_lines(scratch, record->order, findings);
    compare_holds(scratch, record, findings);
    compare_money(scratch, record, now, findings);
    /* Not beside another finding: if the order's money has gone astray, waking it would cancel it. */
    if (record->order && findings->list.count == earlier)
        check_deadline(scratch, record->order, now, findings);
}
