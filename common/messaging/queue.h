/* The consuming end of a durable queue: one stream, and one consumer that all replicas share. */
#pragma once

#include "common/messaging/bus.h"

struct queue;

/* NULL on failure. */
struct queue *queue_open(const struct bus *bus, const char *address, struct error *err);
void queue_close(struct queue *queue);

/* Takes what is waiting, up to `capacity`, or waits a moment for a first message. Now and then it also checks the
 * stream and the consumer, and makes them again if the broker has lost or spoiled them. */
MUST_CHECK bool queue_pull(struct queue *queue, struct bus_message **messages, size_t capacity, size_t *count,
                           struct error *err);
/* Whether the consumer answered the last pull, if only to say that nothing waits. */
bool queue_is_answering(const struct queue *queue);
void queue_acknowledge(const struct queue *queue, const struct bus_message *message);
/* Has the message delivered again after `delay`. */
void queue_return(const struct queue *queue, const struct bus_message *message, int64_t delay);

struct queue_progress {
    uint64_t delivered; /* the last sequence number handed to a consumer */
    uint64_t waiting;   /* messages after it */
    int64_t created_at; /* of the consumer, by the broker's clock */
    bool has_leader, is_replicated;
    bool has_advanced; /* its first message is acknowledged */
};

/* False if the broker cannot say, or has no such consumer. */
bool queue_progress(const struct bus *bus, const char *address, struct queue_progress *progress);
