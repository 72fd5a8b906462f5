/* The folder of a local stack: what `up` keeps there, and the other commands read. */
#pragma once

#include "common/base/arena.h"
#include "tools/operations/members.h"

#include <sys/types.h>

/* JSON objects that only the folder's user can read. */
#define STACK_SECRETS "secrets.json"   /* generated once */
#define STACK_SETTINGS "settings.json" /* the environment for other commands, as of the last `up` */
#define STACK_STATUS "status.json"     /* addresses and pids, rewritten at each change */

#define LOOPBACK "127.0.0.1"

const char *stack_default_dir(struct arena *arena);
const char *stack_path(struct arena *arena, const char *dir, const char *name);
/* Makes the folder and its parents, for their user alone, unless they exist. */
MUST_CHECK bool stack_make_folder(const char *path, struct error *err);

/* Makes the folder and marks it as in use until this process ends. */
MUST_CHECK bool stack_lock(const char *dir, struct error *err);
/* Records how the folder is laid out, for later releases. Fails if one of those has been there. */
MUST_CHECK bool stack_mark_format(const char *dir, struct error *err);
/* Whether `up` has ever run there. */
bool stack_exists(const char *dir);
MUST_CHECK bool stack_require_running(const char *dir, struct error *err);

/* Replace the file atomically. A durable write also survives a power cut. */
MUST_CHECK bool stack_write(const char *dir, const char *name, const char *text, bool durable, struct error *err);
MUST_CHECK bool stack_write_json(const char *dir, const char *name, const json_t *json, bool durable,
                                 struct error *err);
/* A new reference, or NULL. */
json_t *stack_read_json(const char *dir, const char *name, struct error *err);

/* Puts the stack's settings into this process's environment. */
MUST_CHECK bool stack_adopt_settings(const char *dir, struct error *err);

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

/* Whether the stack is ready. Replaces *status with its status object, or with NULL if there is nothing to show. */
MUST_CHECK bool status_read(const char *dir, json_t **status, struct error *err);
