#include "common/service/service.h"

#include "common/base/stop.h"
#include "common/messaging/migrations.h"
#include "common/messaging/outbox_relay.h"
#include "common/messaging/sql.h"
#include "common/messaging/timeline/migrations.h"
#include "common/messaging/timeline/sql.h"

static int64_t idle_timeout;
const struct setting service_settings[] = {
    {"ORDERLY_IDLE_TRANSACTION_TIMEOUT", SETTING_DURATION, &idle_timeout, "1250ms", 500, MINUTES(10),
     .help = "How long a replica that is frozen inside a transaction keeps its locks."},
    {0},
};

static struct service_database only_database(const struct service *service) {
    const struct service_spec *spec = service->spec;
    return (struct service_database){spec->schema, service->database_url, spec->sender, spec->lanes};
}

static void init_worker(struct service *service, const struct service_database *database, struct worker *worker,
                        void *context, bool waits_for_broker) {
    const struct service_spec *spec = service->spec;
    *worker = (struct worker){.bus = service->bus,
                              .heartbeat = spec->makes_announcements ? &service->heartbeat : NULL,
                              .sender = database->sender,
                              .timeline = service->timeline,
                              .database = database->name,
                              .context = context};
    worker_init(worker, ARENA_NEW(&service->arena, struct db_schema, .name = spec->schema, .url = database->url,
                                  .idle_timeout = waits_for_broker ? 0 : idle_timeout,
                                  .migrations = {spec->migrations, timeline_migrations,
                                                 database->sender ? messaging_migrations : NULL},
                                  .statements = {spec->statements, timeline_statements,
                                                 database->sender ? messaging_statements : NULL}));
}

void service_init_worker(struct service *service, struct worker *worker, void *context) {
    const struct service_database database = only_database(service);
    init_worker(service, &database, worker, context, false);
}

void service_add_task(struct service *service, struct task task) {
    LIST_ADD(&service->arena, service->tasks, task);
}

static void add_lane(struct service *service, const struct service_database *database, const struct lane_spec *spec) {
    struct lane *lane = ARENA_NEW(&service->arena, struct lane, .spec = *spec);
    init_worker(service, database, &lane->worker, spec->context ? spec->context : service->context,
                spec->waits_for_broker);
    lane->worker.handlers = spec->handlers;
    lane->worker.queue = spec->source == FROM_QUEUE ? spec->address : NULL;
    LIST_ADD(&service->arena, service->lanes, lane);
    service_add_task(service, lane_task(lane));
}

bool service_add_database(struct service *service, const struct service_database *database, struct error *err) {
    if (!database->sender) {
        add_lane(service, database,
                 &(struct lane_spec){"timeline", FROM_CLOCK, .run = timeline_keep, .pause = TIMELINE_EVERY_MS});
    } else {
        struct outbox_relay *relay =
            outbox_relay_new(service->bus, database->name, database->sender, idle_timeout, err);
        if (!relay)
            return false;
        LIST_ADD(&service->arena, service->relays, relay);
        /* Operators' searches of the log know this lane as "keeper". */
        add_lane(service, database,
                 &(struct lane_spec){"keeper", FROM_CLOCK, .run = outbox_relay_run, .pause = OUTBOX_RELAY_EVERY_MS,
                                     .waits_for_broker = true, .context = relay});
    }
    for (const struct lane_spec *lane = database->lanes; lane->address; lane++)
        add_lane(service, database, lane);
    return true;
}

bool service_open(struct service *service, struct error *err) {
    const struct service_spec *spec = service->spec;
    service->bus = bus_open(spec->name, err);
    if (!service->bus)
        return false;
    service->timeline = timeline_new(service->bus, err);
    if (!service->timeline)
        return false;
    heartbeat_init(&service->heartbeat, service->bus, false);
    if (spec->makes_announcements)
        service_add_task(service, (struct task){"heartbeat", heartbeat_step, .context = &service->heartbeat});
    const struct service_database database = only_database(service);
    return (!spec->start || spec->start(service, err)) &&
           (!spec->database_setting || service_add_database(service, &database, err));
}

void service_close(struct service *service) {
    EACH (relay, service->relays)
        outbox_relay_free(*relay);
    g_clear_pointer(&service->timeline, timeline_free);
    bus_close(service->bus);
    arena_drop(&service->arena);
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

bool service_answers_readiness(const struct service *service, struct http_request *request) {
    if (strcmp(request->path, "/readyz") != 0)
        return false;
    const char *obstacle = why_not_ready(service);
    http_respond(request, obstacle ? 503 : 200, "text/plain", HTTP_TEXT(obstacle ? obstacle : "ready\n"));
    return true;
}
