/* Tells the gateways who is alive. They divide the global rate by the gateways that they hear, and they drop their
 * caches when a process that makes announcements falls silent, since it may have died between commit and publish. */
#pragma once

#include "common/messaging/bus.h"

enum { HEARTBEAT_EVERY_MS = 250, HEARTBEAT_SILENCE_MS = 1500 };

struct heartbeat {
    const struct bus *bus;
    bool is_gateway;
    uint64_t first_id;
    _Atomic uint64_t losses;
    int64_t due_at;
};

void heartbeat_init(struct heartbeat *heartbeat, const struct bus *bus, bool is_gateway);
/* A task's step: it sends a beat if one is due. */
int64_t heartbeat_step(void *heartbeat);
/* Says that an announcement may have been lost, which makes this process beat under a new id. Accepts NULL. */
void heartbeat_admit_loss(struct heartbeat *heartbeat);
