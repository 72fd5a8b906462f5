/* Tells the gateways who is alive. They divide the global rate by the gateways that they hear, and they drop their
 * caches when a process that makes announcements falls silent, since it may have died between commit and publish. */
#pragma once

#include "common/messaging/bus.h"

enum { HEARTBEAT_EVERY_MS = 250, HEARTBEAT_SILENCE_MS = 1500 };

/* Call it often, from one thread; it sends when a beat is due. */
void heartbeat_send(const struct bus *bus, bool is_gateway);
/* Says that an announcement may have been lost, which makes this process beat under a new id. */
void heartbeat_admit_loss(void);
