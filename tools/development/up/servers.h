/* Which Postgres and NATS `up` uses, where they are not the ones that it finds by itself. */
#pragma once

#include "common/base/arena.h"
#include "common/base/settings.h"

/* Each is "" if it is not set. */
extern struct servers {
    const char *postgres_programs, *nats_programs; /* folders */
    const char *postgres_url, *nats_url;           /* of servers that run already */
} servers;

extern const struct setting servers_settings[];

/* Also takes the URLs out of the environment, which the services inherit. */
MUST_CHECK bool servers_load(struct arena *arena, struct error *err);
