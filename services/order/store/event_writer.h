/* Public events are written with the change that causes them. The stream and the HTTP feed both read those rows. */
#pragma once

#include "common/messaging/batch.h"
#include "proto/events.pb-c.h"
#include "services/order/rules/decision.h"

typedef Orderly__Events__V1__EventBatch EventBatch;
typedef Orderly__Events__V1__Event Event;

/* Starts as {0}. */
struct event_writer {
    GString *packed;
    size_t count;
    struct db_columns rows;
};

void events_add(struct event_writer *writer, struct batch *batch, const Order *order, const struct order_event *event,
                int64_t now);
void events_save(struct event_writer *writer, struct batch *batch);

/* Adds to a packed EventBatch. */
void event_append(GString *packed, Event *event);
