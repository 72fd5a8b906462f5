/* Runs a service as a process: a thread for each task, and the health port. */
#include "common/base/shadow.h"
#include "common/base/stop.h"
#include "common/http/router.h"
#include "common/http/server.h"
#include "common/service/crash_signals.h"
#include "common/service/program.h"
#include "common/service/sample.h"
#include "common/service/service.h"
#include "common/service/span_export.h"
#include "common/service/watchdog.h"

#include <pthread.h>
#include <sys/resource.h>

enum { MAX_HEALTH_CONNECTIONS = 64, LONGEST_WAIT_MS = 125 };

METRIC(connections, INFRASTRUCTURE, "orderly_postgres_connections", "Connections that this process has to Postgres.");
METRIC(broker, INFRASTRUCTURE, "orderly_broker_connected", "1 while this process is connected to NATS.");

static void serve_health(struct http_request *request, void *context) {
    const struct service *service = context;
    if (service_answers_readiness(service, request))
        return;
    enum { ALIVE, METRICS };
    static const struct http_route routes[] = {[ALIVE] = {"*", "/healthz"}, [METRICS] = {"*", "/metrics"}, {0}};
    const int route = HTTP_MATCH(&request->arena, routes, request->method, request->path).row;
    if (route == ALIVE) {
        http_respond(request, 200, "text/plain", HTTP_TEXT("ok\n"));
    } else if (route == METRICS) {
        GString *metrics = arena_string(&request->arena);
        metric_set(&broker, 0, bus_is_connected(service->bus));
        metric_set(&connections, 0, db_connections_open());
        metrics_write(metrics);
        http_respond(request, 200, "text/plain; version=0.0.4", BYTES(metrics->str, metrics->len));
    } else {
        http_respond(request, 404, "text/plain", HTTP_TEXT("This port serves /healthz, /readyz and /metrics.\n"));
    }
}

static void raise_file_limit(void) {
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

static void *run_task(void *argument) {
    const struct task *task = argument;
    G_GNUC_UNUSED g_autofree void *signal_stack = crash_signals_add_stack();
    while (!stop_is_requested()) {
        const int64_t pause = task->step(task->context);
        if (pause > 0)
            stop_wait(pause);
    }
    if (task->close)
        task->close(task->context);
    crash_signals_remove_stack();
    return NULL;
}

static pthread_t spawn(struct arena *arena, struct task *task) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, run_task, task) != 0)
        g_error("could not start the thread %s", task->name);
    pthread_setname_np(thread, arena_printf(arena, "%.15s", task->name));
    return thread;
}

/* The health port, or NULL. After a failure the stop is requested, and the tasks that were added only close. */
static struct http_server *start(struct service *service, const char *health_address) {
    const struct service_spec *spec = service->spec;
    struct error err;
    struct http_server *health = NULL;
    tracing_configure(&service->arena, spec->name);
    if (!spec->configure || spec->configure(&err))
        health = http_listen(
            (struct http_port){"ORDERLY_METRICS_LISTEN", health_address, MAX_HEALTH_CONNECTIONS, serve_health, service},
            &err);
    if (health && service_open(service, &err))
        log_info("started", LOG_TEXT("version", ORDERLY_VERSION));
    else
        stop_with_error(&err);
    if (health && tracing.url)
        service_add_task(service, span_export_task());
    return health;
}

int service_main(int argc, char **argv, const struct service_spec *spec) {
    struct service service = {.spec = spec};
    const char *health_address = NULL;
    const struct setting own[] = {
        {spec->database_setting, SETTING_SECRET, &service.database_url,
         .help = "The Postgres URL for this service's schema, with a role of its own."},
        {"ORDERLY_METRICS_LISTEN", SETTING_TEXT, &health_address, "127.0.0.1:9090",
         .help = "Where to serve `/healthz`, `/readyz` and `/metrics`. Keep it from buyers."},
        {0},
    };
    const struct setting *const *more = spec->settings;
    log_set_service(spec->name);
    tracing_forget_bad_settings();
    program_start(argc, argv, spec->summary,
                  (const struct setting *const[]){spec->database_setting ? own : own + 1, db_settings, service_settings,
                                                  bus_settings, shadow_settings, http_settings, log_settings,
                                                  tracing_settings, more[0], more[1], more[2], more[3], more[4],
                                                  more[5], more[6], NULL});
    stop_on_signals();
    crash_signals_catch(worker_record_crash);
    raise_file_limit();
    watchdog_start();

    struct http_server *health = start(&service, health_address);
    LIST(pthread_t) threads = {0};
    EACH (task, service.tasks)
        LIST_ADD(&service.arena, threads, spawn(&service.arena, task));
    while (!stop_is_requested()) {
        watchdog_feed();
        const int64_t until_next_sample = sample_send(service.bus, spec->name);
        http_wait(&health, 1, stop_descriptor(), MIN(until_next_sample, LONGEST_WAIT_MS));
        http_run(health);
    }
    log_info("stopping");
    EACH (thread, threads) {
        while (pthread_tryjoin_np(*thread, NULL) != 0) { /* probes are answered through the drain */
            watchdog_feed();
            http_wait(&health, 1, -1, 10);
            http_run(health);
        }
    }
    watchdog_stop();
    if (tracing.url)
        spans_flush();
    http_close(health);
    service_close(&service);
    return program_end();
}
