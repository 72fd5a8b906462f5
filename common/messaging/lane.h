/* A lane is a worker with one source of work. Lanes share nothing, so a backlog in one delays no other. */
#pragma once

#include "common/base/task.h"
#include "common/messaging/mailbox.h"
#include "common/messaging/presence.h"
#include "common/messaging/queue.h"
#include "common/messaging/worker.h"

enum { LANE_MAX_ENVELOPES = 32 }; /* taken at once */

enum lane_source {
    FROM_QUEUE, /* durable envelopes, retried until they are handled */
    FROM_CALLS, /* envelopes whose senders wait, and are told of an outage */
    FROM_CLOCK, /* no items: `run` finds its own work */
};

/* Lists of them end in {0}. */
struct lane_spec {
    const char *address; /* for FROM_CLOCK, only a name */
    enum lane_source source;
    const struct handler_table *handlers;
    batch_handler *run;    /* for FROM_CLOCK, in place of the handlers */
    int64_t pause;         /* after a batch that left no work behind. A queue has one only if nobody waits for it */
    bool waits_for_broker; /* inside its transactions, which must then lock nothing that another lane waits for */
    void *context;
};

/* Starts with its spec and its worker. */
struct lane {
    struct lane_spec spec;
    struct worker worker;
    atomic_bool is_working; /* it has started, and its last try did not fail */
    int64_t failures;

    bool is_open;
    struct queue *queue;
    struct mailbox *calls;
    struct presence presence;
    struct bus_message *messages[LANE_MAX_ENVELOPES];
    struct delivery deliveries[LANE_MAX_ENVELOPES];
    size_t taken, finished; /* of those messages */
};

/* Each step handles at most one batch. */
struct task lane_task(struct lane *lane);
