/* Tells the gateways, at the turn of each second, what this process's live metrics did in it. */
#pragma once

#include "common/messaging/bus.h"

/* Call it often, from one thread. Returns the time until the next sample is due. */
int64_t sample_send(const struct bus *bus, const char *service);
