/* Public events. They are written with the change that causes them; the stream and the HTTP feed both read that. */
#pragma once

#include "common/batch.h"

/* Starts as {0}. */
struct event_writer {
    GString *packed;
    size_t count;
    struct db_columns rows;
};

void events_add(struct event_writer *writer, struct batch *batch, const Order *order, const char *type, int64_t now);
void events_save(struct event_writer *writer, struct batch *batch);

/* A timed handler that copies new events to the NATS stream, at least once each. */
void events_publish(struct batch *batch);
/* An EventPage, or a Problem. */
const void *events_list(struct batch *batch, const ListEvents *request);
