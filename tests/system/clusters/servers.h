/* Postgres and nats-server, in the releases that `orderly up` would run. */
#pragma once

#include "tests/system/clusters/site.h"

/* A new cluster whose superuser is postgres, with PASSWORD. `options` are for its command line. */
struct server *postgres_started(const char *options);
/* Streams from the primary, under the name "standby". */
struct server *standby_started(const struct server *primary);
/* The superuser's, for whatever listens on that port. */
const char *postgres_url(int port);
const char *sql_at(const struct server *postgres, const char *statement);

/* With JetStream. `config` is added to its configuration file, which is NAME.conf. */
struct server *nats_started(const char *name, int port, const char *config);
