#include "services/order/rules/rules.h"

enum { MAX_DISPUTES = 100 };

static const char *event_of(const Dispute *dispute) {
    if (dispute->status == DISPUTE__STATUS__WARNING)
        return "order.fraud_warning";
    return dispute->status == DISPUTE__STATUS__OPEN ? "order.dispute_opened" : "order.dispute_closed";
}

bool order_dispute_reported(struct decision *decision, const DisputeReport *report) {
    Order *order = decision->order;
    if (!report->dispute || !report->charge || !order_attempt_reported(decision, report->charge))
        return false;
    size_t position = 0;
    while (position < order->n_disputes && strcmp(order->disputes[position]->id, report->dispute->id) != 0)
        position++;
    const Dispute *earlier = position < order->n_disputes ? order->disputes[position] : NULL;
    if (earlier ? earlier->version >= report->dispute->version : position == MAX_DISPUTES)
        return true;
    if (earlier)
        order->disputes[position] = report->dispute;
    else
        PB_ADD(decision->arena, order, disputes, report->dispute);
    decision_touch(decision);
    decision_emit(decision, event_of(report->dispute))->dispute = report->dispute;
    return true;
}

int64_t order_disputed_amount(const Order *order) {
    const Payment *kept = order_kept_charge(order);
    int64_t amount = 0;
    EACH_IN (dispute, order, disputes)
        if (kept && strcmp(dispute->reference, kept->reference) == 0 &&
            (dispute->status == DISPUTE__STATUS__OPEN || dispute->status == DISPUTE__STATUS__LOST))
            amount += dispute->amount;
    return amount;
}
