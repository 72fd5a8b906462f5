#include "common/domain/events.h"

#include <string.h>

const char *const event_types[] = {"order.placed",           "order.paid",           "order.cancelled",
                                   "order.shipping",         "order.shipment_added", "order.shipped",
                                   "order.corrected",        "order.completed",      "order.refund_requested",
                                   "order.refund_denied",    "order.refunding",      "order.resumed",
                                   "order.refund_succeeded", "order.refund_failed",  "order.refunded",
                                   "order.payment_returned", "order.restocked",      "order.replaced",
                                   "order.extended",         "order.dispute_opened", "order.dispute_closed",
                                   "order.fraud_warning",    "entry.offered",        "entry.lapsed",
                                   "sku.sold_out",           "sku.back_in_stock",    NULL};

bool event_is_wanted(const Event *event, const char *const *types, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(types[i], event->type) == 0)
            return true;
    return count == 0 && event->order_id;
}

void event_append(GString *packed, const Event *event) {
    EventBatch part = ORDERLY__EVENTS__V1__EVENT_BATCH__INIT;
    part.events = (Event **)&event;
    part.n_events = 1;
    pb_append(packed, &part);
}

EventBatch *events_unpack(struct arena *arena, bytes packed) {
    return pb_unpack(arena, &orderly__events__v1__event_batch__descriptor, packed);
}
