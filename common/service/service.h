/* What the five services share: settings, the broker, lanes, the health port, and a drain on SIGTERM. */
#pragma once

#include "common/http/server.h"
#include "common/messaging/heartbeat.h"
#include "common/messaging/lane.h"

struct service;

/* One database with the service's schema, and the lanes that work on it. */
struct service_database {
    const char *name; /* for the metrics */
    const char *url;
    const char *sender; /* the address at which it takes receipts; NULL if it has no inbox and outbox */
    const struct lane_spec *lanes;
};

struct service_spec {
    const char *name; /* as in orderly-NAME */
    const char *summary;
    const struct setting *settings[8]; /* its own lists; ends in NULL */

    const char *schema;
    /* The name of the setting that holds the schema's URL. Without one, `start` calls service_add_database, and the
     * sender and the lanes below are not used. */
    const char *database_setting;
    const struct sql *const *migrations;
    const struct sql *const *statements;

    const char *sender; /* as in service_database */
    const struct lane_spec *lanes;
    bool makes_announcements;
    /* Optional. Checks settings before anything is connected to. */
    bool (*configure)(struct error *err);
    /* Optional. Runs before the lanes start; it may add tasks. */
    bool (*start)(struct service *service, struct error *err);
};

/* One replica. Starts with its spec and its URL. */
struct service {
    const struct service_spec *spec;
    const char *database_url;
    struct arena arena;
    void *context; /* of the lanes that name none; `start` may set it */
    struct bus *bus;
    struct heartbeat heartbeat;
    struct timeline *timeline;
    LIST(struct outbox_relay *) relays;
    LIST(struct lane *) lanes;
    LIST(struct task) tasks;
};

extern const struct setting service_settings[];

/* Runs until SIGTERM or SIGINT, and returns the exit status. It is all that process.c holds. */
int service_main(int argc, char **argv, const struct service_spec *spec);

/* Connects to the broker and gathers the tasks, but runs none. */
MUST_CHECK bool service_open(struct service *service, struct error *err);
/* Once every task is closed. */
void service_close(struct service *service);

/* True, with the request answered, if it is for /readyz. Some load balancers ask at the port that they serve. */
bool service_answers_readiness(const struct service *service, struct http_request *request);

/* The rest is for a spec's `start`. */
MUST_CHECK bool service_add_database(struct service *service, const struct service_database *database,
                                     struct error *err);
/* Readies a worker for a task of the service's own, on the database of `database_setting`. */
void service_init_worker(struct service *service, struct worker *worker, void *context);
void service_add_task(struct service *service, struct task task);
