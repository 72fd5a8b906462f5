/* Keeps the children of `up` running, and the status file true. It has no thread: things happen while one of these
 * functions is called. Those that wait fail once a stop is requested. */
#pragma once

#include "tools/development/up/child.h"

#include <jansson.h>

struct supervisor {
    struct arena *arena;
    const char *dir;
    json_t *status; /* the supervisor keeps "processes" in it */
    LIST(struct child *) children;
    bool is_status_stale;
};

/* Stops the children, tier by tier. */
void supervisor_drop(struct supervisor *supervisor);

/* Takes a copy and opens its log, but does not start it. NULL on failure. */
struct child *supervisor_add(struct supervisor *supervisor, const struct child *child, struct error *err);
/* Runs a program to its end, which must be a success. It is not part of the status. */
MUST_CHECK bool supervisor_run_once(struct supervisor *supervisor, const struct child *program, struct error *err);

/* Starts the wanted children that are not running, and then sleeps. Fails if one ends without ever being ready. */
MUST_CHECK bool supervisor_poll(struct supervisor *supervisor, int64_t pause, struct error *err);
/* Polls the children until each wanted one has been ready. */
MUST_CHECK bool supervisor_await_ready(struct supervisor *supervisor, struct error *err);
