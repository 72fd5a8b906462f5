/* A real Postgres, with a database for each schema. Its clock is the world's, and its commits can meet faults. */
#pragma once

#include "common/postgres/session.h"
#include "tests/simulation/replicas.h"

struct simulated_database {
    const char *name, *schema, *url;
    struct session session; /* the simulator's own. It fires no trigger */
    int64_t down_until, skew;
};

/* The order databases come first, by their numbers. */
typedef LIST(struct simulated_database *) simulated_database_list;
extern simulated_database_list databases;
extern size_t order_database_count;
struct simulated_database *database_named(const char *name);

/* Makes them anew on the server whose socket is in that folder, migrates them, and puts their URLs in the environment.
 */
void databases_begin(const char *folder);
/* Runs SQL as the simulator, and returns the number of rows. Only when no replica holds locks. */
int run_sql(struct simulated_database *database, const char *format, ...) PRINTF(2);

/* Rolls back what a dead replica had open. */
void databases_disconnect(const struct replica *replica);
int64_t databases_count_writes(void);
void databases_stop_one(enum fault fault);
