#include "common/service/service.h"

#include "common/base/shadow.h"
#include "common/base/stop.h"
#include "common/http/server.h"
#include "common/messaging/heartbeat.h"
#include "common/messaging/migrations.h"
#include "common/messaging/outbox_relay.h"
#include "common/messaging/sql.h"
#include "common/service/program.h"
#include "common/service/sample.h"
#include "common/service/span_export.h"

#include "common/http/router.h"
#include <pthread.h>
#include <sys/resource.h>

enum { MAX_HEALTH_CONNECTIONS = 64 };

METRIC(connections, INFRASTRUCTURE, "orderly_postgres_connections", "Connections that this process has to Postgres.");
METRIC(broker, INFRASTRUCTURE, "orderly_broker_connected", "1 while this process is connected to NATS.");

struct service {
    const struct service_spec *spec;
    struct arena arena;
    const char *database_url;
    struct bus *bus;
    LIST(struct outbox_relay *) relays;
    struct http_server *health;
    LIST(struct lane *) lanes;
    LIST(pthread_t) threads;
};

const struct bus *service_bus(const struct service *service) {
    return service->bus;
}

static struct service_database only_database(const struct service *service) {
    const struct service_spec *spec = service->spec;
    return (struct service_database){spec->schema, service->database_url, spec->sender, spec->lanes};
}

static void init_worker(struct service *service, const struct service_database *database, struct worker *worker,
                        void *context) {
    const struct service_spec *spec = service->spec;
    *worker = (struct worker){.bus = service->bus, .sender = database->sender, .context = context};
    worker_init(worker, ARENA_NEW(&service->arena, struct db_schema, .name = spec->schema, .url = database->url,
                                  .migrations = {spec->migrations, database->sender ? messaging_migrations : NULL},
                                  .statements = {spec->statements, database->sender ? messaging_statements : NULL}));
}

void service_init_worker(struct service *service, struct worker *worker, void *context) {
    const struct service_database database = only_database(service);
    init_worker(service, &database, worker, context);
}

static void *run_task(void *argument) {
    const struct task *task = argument;
    while (!stop_is_requested()) {
        const int64_t pause = task->step(task->context);
        if (pause > 0)
            stop_wait(pause);
    }
    if (task->close)
        task->close(task->context);
    return NULL;
}

void service_spawn(struct service *service, struct task task) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, run_task, arena_copy(&service->arena, &task, sizeof task)) != 0)
        g_error("could not start the thread %s", task.name);
    pthread_setname_np(thread, arena_printf(&service->arena, "%.15s", task.name));
    LIST_ADD(&service->arena, service->threads, thread);
}

static void start_lane(struct service *service, const struct service_database *database, const struct lane_spec *spec) {
    struct lane *lane = ARENA_NEW(&service->arena, struct lane, .spec = *spec);
    init_worker(service, database, &lane->worker, spec->context);
    lane->worker.handlers = spec->handlers;
    lane->worker.queue = spec->source == FROM_QUEUE ? spec->address : NULL;
    LIST_ADD(&service->arena, service->lanes, lane);
    service_spawn(service, lane_task(lane));
}

bool service_add_database(struct service *service, const struct service_database *database, struct error *err) {
    if (database->sender) {
        struct outbox_relay *relay = outbox_relay_new(service->bus, database->name, database->sender, err);
        if (!relay)
            return false;
        LIST_ADD(&service->arena, service->relays, relay);
        /* Operators' searches of the log know this lane as "keeper". */
        start_lane(service, database,
                   &(struct lane_spec){"keeper", FROM_CLOCK, .run = outbox_relay_run, .pause = OUTBOX_RELAY_EVERY_MS,
                                       .context = relay});
    }
    for (const struct lane_spec *lane = database->lanes; lane->address; lane++)
        start_lane(service, database, lane);
    return true;
}

/* NULL when ready. */
static const char *why_not_ready(const struct service *service) {
    if (stop_is_requested())
        return "stopping\n";
    if (!bus_is_connected(service->bus))
        return "not connected to the broker\n";
    EACH (lane, service->lanes)
        if (!(*lane)->is_working)
            return "waiting for Postgres or JetStream; see the log\n";
    return NULL;
}

static void serve_health(struct http_request *request, void *service) {
    enum { ALIVE, READY, METRICS };
    static const struct http_route routes[] = {
        [ALIVE] = {"*", "/healthz"}, [READY] = {"*", "/readyz"}, [METRICS] = {"*", "/metrics"}, {0}};
    const int route = HTTP_MATCH(&request->arena, routes, request->method, request->path).row;
    if (route == ALIVE) {
        http_respond(request, 200, "text/plain", HTTP_TEXT("ok\n"));
    } else if (route == READY) {
        const char *obstacle = why_not_ready(service);
        http_respond(request, obstacle ? 503 : 200, "text/plain", HTTP_TEXT(obstacle ? obstacle : "ready\n"));
    } else if (route == METRICS) {
        GString *metrics = arena_string(&request->arena);
        metric_set(&broker, 0, bus_is_connected(service_bus(service)));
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

static bool start(struct service *service, const char *health_address, struct error *err) {
    const struct service_spec *spec = service->spec;
    if (!tracing_configure(&service->arena, spec->name, err) || (spec->configure && !spec->configure(err)))
        return false;
    service->health =
        http_listen("ORDERLY_METRICS_LISTEN", health_address, MAX_HEALTH_CONNECTIONS, serve_health, service, err);
    if (!service->health || !(service->bus = bus_open(spec->name, err)) || (spec->start && !spec->start(service, err)))
        return false;
    const struct service_database database = only_database(service);
    if (spec->database_setting && !service_add_database(service, &database, err))
        return false;
    if (tracing.url)
        service_spawn(service, span_export_task());
    log_info("started", LOG_TEXT("version", ORDERLY_VERSION));
    return true;
}

static void service_drop(struct service *service) {
    EACH (thread, service->threads) {
        while (pthread_tryjoin_np(*thread, NULL) != 0) { /* probes are answered through the drain */
            http_wait(&service->health, 1, -1, 10);
            http_run(service->health);
        }
    }
    if (tracing.url)
        spans_flush();
    EACH (relay, service->relays)
        outbox_relay_free(*relay);
    bus_close(service->bus);
    http_close(service->health);
    arena_drop(&service->arena);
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
    program_start(argc, argv, spec->summary,
                  (const struct setting *const[]){spec->database_setting ? own : own + 1, db_settings, bus_settings,
                                                  shadow_settings, http_settings, log_settings, tracing_settings,
                                                  more[0], more[1], more[2], more[3], more[4], more[5], more[6], NULL});
    log_set_service(spec->name);
    stop_on_signals();
    raise_file_limit();

    struct error err;
    if (!start(&service, health_address, &err))
        stop_with_error(&err);
    while (!stop_is_requested()) {
        if (spec->makes_announcements)
            heartbeat_send(service.bus, false);
        const int64_t until_next_sample = sample_send(service.bus, spec->name);
        http_wait(&service.health, 1, stop_descriptor(), MIN(until_next_sample, HEARTBEAT_EVERY_MS / 2));
        http_run(service.health);
    }
    log_info("stopping");
    service_drop(&service);
    return program_end();
}
