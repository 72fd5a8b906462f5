/* A lane is a thread with a worker and one source of work. Lanes share nothing, so a backlog in one delays no other. */
#pragma once

#include "common/worker.h"

enum lane_source {
    FROM_QUEUE, /* durable envelopes, retried until they are handled */
    FROM_CALLS, /* envelopes whose senders wait, and are told of an outage */
    FROM_CLOCK, /* no items: the handler finds its own work */
};

/* Lists of them end in {0}. */
struct lane_spec {
    const char *address; /* for FROM_CLOCK, only a name */
    enum lane_source source;
    batch_handler *handle;
    int64_t pause; /* after a batch that left no work behind. A queue has one only if nobody waits for it */
    void *context;
};

struct lane {
    struct lane_spec spec;
    struct worker worker;
    atomic_bool is_working; /* it has started, and its last try did not fail */
    int64_t failures;
};

/* The function of a lane's thread. It returns, with its work in hand finished, once the process is stopping. */
void *lane_run(void *argument);
