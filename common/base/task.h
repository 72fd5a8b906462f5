/* Work that goes on until the process stops. A service gives each task a thread; a test can step them all in one. */
#pragma once

#include <stdint.h>

struct task {
    const char *name;
    /* Does a bounded piece of work, for which it may wait a moment. Returns how long to pause before the next step. */
    int64_t (*step)(void *context);
    /* After a request to stop: finishes the work in hand, and frees what the task owns. May be NULL. */
    void (*close)(void *context);
    void *context;
};
