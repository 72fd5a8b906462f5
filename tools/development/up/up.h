/* `orderly up`, and what its stack is made of: ports, secrets and programs. */
#pragma once

#include "tools/development/up/stack.h"
#include "tools/development/up/supervisor.h"
#include "tools/operations/schemas.h"

/* Offsets from the first port. Each replica has a block of ten, and the single programs come after the blocks. */
enum {
    PORT_PUBLIC,
    PORT_ADMIN,
    PORT_CALLBACK,
    PORT_METRICS,                                     /* one for each service */
    PORT_NATS_MONITOR = PORT_METRICS + SERVICE_COUNT, /* only in the first block */
    PORTS_PER_REPLICA = 10,
    MAX_REPLICAS = 9,
    PORT_SANDBOX = MAX_REPLICAS * PORTS_PER_REPLICA,
    PORT_POSTGRES,
    PORT_NATS,
    PORT_FURTHER_POSTGRES, /* one for each order database after the first */
    PORT_COUNT = 100,
    MAX_LOCAL_DATABASES = 1 + PORT_COUNT - PORT_FURTHER_POSTGRES,
};

/* Among the secrets of a new folder, until its shards have been spread over its databases. */
#define UNSPREAD "unspread"

struct plan {
    struct arena *arena;
    const char *dir;
    int first_port;
    unsigned replicas;
    bool is_demo;
    unsigned order_databases; /* the first shares a server with the other schemas */
    json_t *secrets;
    const char *jwt_secret, *quote_secret;
    char **inherited; /* the caller's environment, less what names another stack */
};

void plan_drop(struct plan *plan);

/* Settles `order_databases`, where 0 asks for as many as the folder has. */
MUST_CHECK bool plan_count_databases(struct plan *plan, struct error *err);
MUST_CHECK bool plan_check_ports(const struct plan *plan, struct error *err);
/* Reads the secrets, or generates them at the first start. */
MUST_CHECK bool plan_load(struct plan *plan, struct error *err);
/* Writes the secrets, and the settings for other commands, and makes those this process's environment. */
MUST_CHECK bool plan_save(const struct plan *plan, struct error *err);

int plan_port(const struct plan *plan, unsigned replica, int offset);
const char *plan_http_url(const struct plan *plan, unsigned replica, int offset);
const char *plan_nats_url(const struct plan *plan);
/* Servers have the numbers of their order databases. The name is that of the process, and of its folder. */
const char *plan_server_name(const struct plan *plan, unsigned server);
int plan_server_port(const struct plan *plan, unsigned server);
/* A schema's own URL, or the superuser's for NULL. */
const char *plan_database_url(const struct plan *plan, unsigned server, const struct schema *schema,
                              const char *database);

/* Each is "" if it is not set. */
extern struct servers {
    const char *postgres_programs, *nats_programs; /* folders */
    const char *postgres_url, *nats_url;           /* of servers that run already */
} servers;

extern const struct setting servers_settings[];

/* Also takes the URLs out of the environment, which the services inherit. */
MUST_CHECK bool servers_load(struct arena *arena, struct error *err);

/* A new object with the providers' settings. */
json_t *provider_settings_of_stack(const struct plan *plan);
/* Whether the environment sets up any provider. */
bool provider_settings_are_given(void);

#define NATS_STORE "nats"

/* The next three add children to the supervisor, and start none. The services include the sandbox provider. */
MUST_CHECK bool services_add(const struct plan *plan, struct supervisor *supervisor, struct error *err);
MUST_CHECK bool broker_add(const struct plan *plan, struct supervisor *supervisor, struct error *err);
/* A server for each order database. Also creates their clusters, the first time. */
MUST_CHECK bool postgres_add(const struct plan *plan, struct supervisor *supervisor, struct error *err);

/* The path of one of Postgres's programs, of the release that the stack in `dir` runs; or NULL. */
const char *postgres_program(struct arena *arena, const char *dir, const char *name);

/* backup.c. A backup is a folder with the secrets, and a dump of each server as of one instant. */
MUST_CHECK bool backup_make(struct arena *arena, const char *dir, const char *folder, struct error *err);
/* Gives a folder without a stack the backup's secrets, and the plan its number of databases. */
MUST_CHECK bool backup_open(struct plan *plan, const char *folder, struct error *err);
/* Replaces the databases of the plan's running servers. */
MUST_CHECK bool backup_load(const struct plan *plan, const char *folder, struct error *err);

/* Adds the sample SKUs through the admin API, unless the folder has had them before.
 * After an ERROR_OUTAGE it may be tried again. */
MUST_CHECK bool demo_add_skus(const struct plan *plan, struct error *err);

/* Starts a local stack and keeps it running. True if it ended because a stop was requested. */
MUST_CHECK bool up_run(struct plan *plan, void (*on_ready)(const struct plan *plan), struct error *err);

/* Makes a stack from a backup, and leaves it stopped. */
MUST_CHECK bool up_restore(struct plan *plan, const char *folder, struct error *err);
