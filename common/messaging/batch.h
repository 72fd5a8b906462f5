/* What a handler sees of one transaction: the items to handle, and ways to say what follows from them.
 * Nothing said here leaves the process before the commit. A handler may be run again on the same items. */
#pragma once

#include "common/messaging/bus.h"
#include "common/messaging/envelope.h"
#include "common/messaging/timeline/timeline.h"
#include "common/postgres/db.h"
#include "common/telemetry/log.h"
#include "common/telemetry/metrics.h"
#include "common/telemetry/spans.h"

struct work {
    Item *item;
    const Envelope *envelope;
    uint32_t position; /* of the item in its envelope */
    void *state;       /* its handler's own, from `lock` to `apply` */
};

struct outgoing {
    enum channel channel;
    const char *address;
    struct envelope_writer writer; /* for notices, only its string and its count are used */
    bool is_deferred;
};

struct tally {
    struct metric *metric;
    unsigned series;
};

struct batch {
    struct arena *arena;
    struct db *db;
    const struct bus *bus;
    void *context; /* the lane's */
    void *state;   /* what the lane's handlers share in this batch */
    LIST(struct work) work;
    bool more_waiting;                   /* set by a timed handler that wants to run again at once */
    void (*after_commit)(void *context); /* set by a handler that has stored work for another thread, to wake it */

    int64_t deadline; /* the earliest of its calls', or 0 */
    const char *sender;
    struct heartbeat *heartbeat;
    int64_t clock_offset; /* added to the time in envelopes' ids, by a tool that does not trust its own clock */
    const char *queue;    /* NULL unless the items came from one */
    struct timeline_entry entry;
    LIST(struct outgoing) outgoing;
    LIST(struct tally) tallies;
    LIST(struct span) spans;
    GString *log;
};

typedef void batch_handler(struct batch *batch);

#define EACH_WORK(name, batch) EACH (name, (batch)->work)

/* Sends one of the kinds of Item to a queue, through the outbox. The message is copied now. */
void batch_send(struct batch *batch, const char *queue, bytes trace, const void *message);
/* The same, but it leaves only when the outbox relay misses its receipt, after a second or two. */
void batch_send_later(struct batch *batch, const char *queue, bytes trace, const void *message);

/* Answers the item's caller, if it has one, with one of the bodies of Answer, or with NULL. Any other members of the
 * answer follow, as in batch_answer(batch, work, body, .created = true). */
#define batch_answer(batch, work, ...)                                                                                 \
    batch_answer_to(batch, (work)->envelope->sender, (work)->item->call_id, __VA_ARGS__)
#define batch_answer_to(batch, caller, call, body, ...)                                                                \
    batch_add_answer(batch, caller, &(Answer){.base.descriptor = &answer__descriptor, .call_id = (call), __VA_ARGS__}, \
                     body)
void batch_add_answer(struct batch *batch, const char *caller, const Answer *answer, const void *body);
/* For a call that only a later release knows. The repeat may reach a replica that is upgraded already. */
void batch_answer_too_new(struct batch *batch, const struct work *work);
/* Tells every gateway, before any caller is answered. */
void batch_announce(struct batch *batch, const Announcement *announcement);

/* Gives up on one item. From a queue, it goes to the dead-letter table; a caller gets internal_error. */
void batch_dead_letter(struct batch *batch, const struct work *work, const char *reason);
/* The same for bytes that are no item at all. */
void batch_store_dead_letter(struct batch *batch, const char *queue, bytes body, const char *reason);

/* Adds one to a metric. */
void batch_count(struct batch *batch, struct metric *metric, unsigned series);
#define batch_log(batch, message, ...) log_later((batch)->log, LEVEL_INFO, message, __VA_ARGS__)

/* The rest is for the worker. */
void batch_add_receipt(struct batch *batch, const Envelope *envelope);
/* Queues the outbox rows, before the commit. */
void batch_save(struct batch *batch);
/* Publishes, logs, counts and ends the spans, after it. */
void batch_release(struct batch *batch);
