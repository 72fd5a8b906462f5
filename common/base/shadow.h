/* A shadow deployment runs on the live one's Postgres and NATS servers with the same URLs, and shares no data with it.
 */
#pragma once

#include "common/arena.h"
#include "common/settings.h"

extern const struct setting shadow_settings[];

bool shadow_is_on(void);
/* The database to use instead of the one in this Postgres URL; NULL in a live deployment. */
const char *shadow_database(struct arena *arena, const char *url);
/* What comes before the namespace of subjects and streams; "" in a live deployment. */
const char *shadow_bus_prefix(void);
