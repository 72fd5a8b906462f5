/* Asks the operating system, and the processes of a local stack, how they are. No call takes more than seconds. */
#pragma once

#include "common/base/arena.h"

#include <sys/types.h>

struct process_info {
    char name[16];
    char state; /* as ps shows it */
    pid_t parent;
};

/* False if there is no such process. */
bool probe_process(pid_t pid, struct process_info *info);

/* Whether a server could listen at that port of the loopback address. If not, errno says why. */
bool probe_port_is_free(int port);

/* `name` is a process's name in the status object, and `port` the one at which it says whether it is ready. */
MUST_CHECK bool probe_ready(const char *name, int port, struct error *err);
