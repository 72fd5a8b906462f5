/* The consuming end of a JetStream queue: one stream, and one consumer that all replicas share. */
#pragma once

#include "common/bus.h"

struct queue {
    const struct bus *bus;
    const char *address;
    natsSubscription *deliveries;
    natsInbox *inbox;
    uint64_t pulls;
    unsigned unanswered_pulls; /* in a row */
    int64_t checked_at, consumer_created_at;
};

MUST_CHECK bool queue_open(struct queue *queue, const struct bus *bus, const char *address, struct error *err);
void queue_drop(struct queue *queue);

/* Takes what is waiting, up to `capacity`, or waits a moment for a first message. Now and then it also checks the
 * stream and the consumer, and makes them again if the broker has lost or spoiled them. */
MUST_CHECK bool queue_pull(struct queue *queue, natsMsg **messages, size_t capacity, size_t *count, struct error *err);
void queue_acknowledge(const struct queue *queue, const natsMsg *message);
/* Has the message delivered again after `delay`. */
void queue_return(const struct queue *queue, const natsMsg *message, int64_t delay);

struct queue_progress {
    uint64_t delivered; /* the last sequence number handed to a consumer */
    uint64_t waiting;   /* messages after it */
    int64_t created_at; /* of the consumer, by the broker's clock */
    bool has_leader;
    bool has_advanced; /* its first message is acknowledged */
};

/* False if the broker cannot say, or has no such consumer. */
bool queue_progress(const struct bus *bus, const char *address, struct queue_progress *progress);
