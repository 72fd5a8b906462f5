#include "tools/development/up/stack.h"
#include "tools/orderly/commands.h"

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
    while (!(is_ready = status_read(call->dir, &status, err)) && clock_monotonic() < deadline)
        g_usleep(POLL_MS * G_TIME_SPAN_MILLISECOND);
    if (status && chosen.json)
        print_json(status, JSON_INDENT(2));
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
