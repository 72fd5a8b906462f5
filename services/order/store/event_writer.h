/* Public events are written with the change that causes them. The stream and the HTTP feed both read those rows. */
#pragma once

#include "common/domain/events.h"
#include "common/messaging/batch.h"
#include "services/order/rules/decision.h"

#define EVENT_RETENTION DAYS(7)

/* Starts as {0}. */
struct event_writer {
    GString *packed;
    size_t count;
    LIST(const StockEvent *) of_stock;
    struct db_columns rows;
};

void events_add(struct event_writer *writer, struct batch *batch, const Order *order, const struct order_event *event,
                int64_t now);
void events_save(struct event_writer *writer, struct batch *batch);
/* In a row of its own, which the stream leaves out. */
void events_add_of_stock(struct event_writer *writer, struct batch *batch, const StockEvent *event);
