#include "tools/development/up/stack.h"

#include <string.h>

static bool is_process_ready(const json_t *process, struct error *err) {
    struct process_info info;
    if (!probe_process((int)member_number(process, "pid"), &info) || info.state == 'Z')
        return error_set(err, "restarting");
    if (info.state == 'T')
        return error_set(err, "stopped by a signal");
    return probe_ready(member_text(process, "name"), (int)member_number(process, "probe_port"), err);
}

/* Adds "ready" to the object, and "state" to each process. Reports the first obstacle. */
static bool examine(json_t *status, struct error *err) {
    bool is_ready = strcmp(member_text(status, "phase"), "running") == 0 || error_set(err, "the stack is starting");
    const json_t *processes = json_object_get(status, "processes");
    for (size_t i = json_array_size(processes); i-- > 0;) { /* Postgres and NATS, on which the rest depend, are last */
        json_t *process = json_array_get(processes, i);
        struct error obstacle;
        const bool is_fine = is_process_ready(process, &obstacle);
        json_object_set_new(process, "state", json_string(is_fine ? "ready" : obstacle.message));
        if (!is_fine && is_ready)
            error_set(err, "%s is not ready: %s", member_text(process, "name"), obstacle.message);
        is_ready &= is_fine;
    }
    json_object_set_new(status, "ready", json_boolean(is_ready));
    return is_ready;
}

bool status_read(const char *dir, json_t **status, struct error *err) {
    g_clear_pointer(status, json_decref);
    if (!stack_require_running(dir, err))
        return false;
    *status = stack_read_json(dir, STACK_STATUS, err);
    return *status ? examine(*status, err) : error_set(err, "the stack is starting or stopping");
}
