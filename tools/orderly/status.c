#include "common/base/clock.h"
#include "tools/development/up/probe.h"
#include "tools/orderly/commands.h"
#include "tools/orderly/options.h"
#include "tools/orderly/stack.h"

#include <stdio.h>
#include <string.h>

enum { POLL_MS = 25 };

static struct {
    gboolean json;
    char *wait;
} chosen;

static int64_t timeout;

static const GOptionEntry options[] = {
    {"json", 0, 0, G_OPTION_ARG_NONE, &chosen.json, "Print JSON, which includes the stack's secrets", NULL},
    {"wait", 0, 0, G_OPTION_ARG_STRING, &chosen.wait, "Wait up to this long for it to be ready, such as 30s",
     "DURATION"},
    {0},
};

static int member_int(const json_t *object, const char *key) {
    return (int)member_number(object, key);
}

static bool is_process_ready(const json_t *process, struct error *err) {
    struct process_info info;
    if (!probe_process(member_int(process, "pid"), &info) || info.state == 'Z')
        return error_set(err, "restarting");
    if (info.state == 'T')
        return error_set(err, "stopped by a signal");
    return probe_ready(member_text(process, "name"), member_int(process, "port"), err);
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
            is_ready = error_set(err, "%s is not ready: %s", member_text(process, "name"), obstacle.message);
    }
    json_object_set_new(status, "ready", json_boolean(is_ready));
    return is_ready;
}

/* Leaves *status NULL if there is nothing to show. */
static bool look(const char *dir, json_t **status, struct error *err) {
    g_clear_pointer(status, json_decref);
    if (!stack_require_running(dir, err))
        return false;
    *status = stack_read_json(dir, STACK_STATUS, err);
    return *status ? examine(*status, err) : error_set(err, "the stack is starting or stopping");
}

static void print_table(const json_t *status) {
    const json_t *gateways = json_object_get(status, "gateways");
    for (size_t i = 0; i < json_array_size(gateways); i++)
        printf("%-10s %s\n", i ? "" : "Buyers", json_string_value(json_array_get(gateways, i)));
    printf("%-10s %s\n", "Staff", member_text(status, "admin_url"));
    printf("%-10s %s\n", "Callbacks", member_text(status, "callback_url"));
    printf("%-10s %s\n", "Sandbox", member_text(status, "sandbox_url"));
    printf("\n%-17s %7s %8s %6s %8s  %s\n", "PROCESS", "REPLICA", "PID", "PORT", "RESTARTS", "STATE");
    const json_t *processes = json_object_get(status, "processes");
    for (size_t i = 0; i < json_array_size(processes); i++) {
        const json_t *process = json_array_get(processes, i);
        printf("%-17s %7d %8d %6d %8d  %s\n", member_text(process, "name"), member_int(process, "replica"),
               member_int(process, "pid"), member_int(process, "port"), member_int(process, "restarts"),
               member_text(process, "state"));
    }
}

static bool read_options(G_GNUC_UNUSED const struct invocation *call, struct error *err) {
    return option_read_duration("--wait", chosen.wait, 0, DAYS(1), &timeout, err);
}

static bool run(const struct invocation *call, struct error *err) {
    const int64_t deadline = clock_monotonic() + timeout;
    json_auto_t *status = NULL;
    bool is_ready = false;
    while (!(is_ready = look(call->dir, &status, err)) && clock_monotonic() < deadline)
        g_usleep(POLL_MS * G_TIME_SPAN_MILLISECOND);
    if (status && chosen.json)
        puts(arena_defer(call->arena, free, json_dumps(status, JSON_INDENT(2))));
    else if (status)
        print_table(status);
    return is_ready;
}

const struct command status_command = {
    .name = "status",
    .summary = "Show a local stack's addresses and processes, and succeed if all are ready",
    .options = options,
    .read_options = read_options,
    .run = run,
};
