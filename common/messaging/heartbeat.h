/* Tells the gateways who is alive. They divide the global rate by the gateways that they hear. Announcements travel
 * with a heartbeat, and heartbeats are numbered. So a gateway empties its caches when it sees a gap, or when a process
 * that makes announcements falls silent, since it may have died between commit and publish. */
#pragma once

#include "common/messaging/bus.h"

#include <glib.h>
#include <pthread.h>

enum { HEARTBEAT_EVERY_MS = 250, HEARTBEAT_SILENCE_MS = 1500 };

struct heartbeat {
    const struct bus *bus;
    bool is_gateway;
    uint64_t first_id;
    int64_t due_at;
    pthread_mutex_t lock; /* so that the numbers leave in order */
    uint64_t losses, number;
};

void heartbeat_init(struct heartbeat *heartbeat, const struct bus *bus, bool is_gateway);
/* A task's step: it sends a beat if one is due. */
int64_t heartbeat_step(void *context);
/* Adds a beat to that packed Notice, and sends it to every gateway. */
void heartbeat_send(struct heartbeat *heartbeat, GString *notice);
/* Says that an announcement may have been lost. Accepts NULL. */
void heartbeat_admit_loss(struct heartbeat *heartbeat);
