/* What the five services share: settings, the broker, lanes, the health port, and a drain on SIGTERM. */
#pragma once

#include "common/lane.h"

struct service;

struct service_spec {
    const char *name; /* as in orderly-NAME */
    const char *summary;
    const struct setting *settings[8]; /* its own lists; ends in NULL */

    const char *schema;
    const char *database_setting; /* the name of the setting that holds the schema's URL */
    const struct sql *const *migrations;
    const struct sql *const *statements;

    /* The address at which it takes receipts. NULL for a service without inbox and outbox. */
    const char *sender;
    bool makes_announcements;
    const struct lane_spec *lanes;
    /* Optional. Checks settings before anything is connected to. */
    bool (*configure)(struct error *err);
    /* Optional. Runs before the lanes start; it may check settings, and start threads with service_spawn. */
    bool (*start)(struct service *service, struct error *err);
};

/* Runs until SIGTERM or SIGINT, and returns the exit status. */
int service_main(int argc, char **argv, const struct service_spec *spec);

const struct bus *service_bus(const struct service *service);
/* Readies a worker for a thread of the service's own. */
void service_init_worker(const struct service *service, struct worker *worker, batch_handler *handle, void *context);
/* Starts a thread that must return soon after stop_is_requested(). The service waits for it before it exits. */
void service_spawn(struct service *service, const char *name, void *(*run)(void *), void *argument);
