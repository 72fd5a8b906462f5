#include "tools/operations/doctor/doctor.h"

#include "common/domain/ids.h"
#include "common/domain/messages.h"
#include "common/http/tls.h"
#include "common/messaging/mailbox.h"
#include "common/messaging/timeline/timeline.h"
#include "common/postgres/session.h"
#include "common/postgres/url.h"
#include "services/payment-callback/providers/registry.h"
#include "tools/operations/doctor/sql.h"
#include "tools/operations/schemas.h"

#include <inttypes.h>

enum { WARNING, GRAVE };
enum { LISTEN_MS = 1500, STREAMS_OF_AN_ORDER_DATABASE = 3, OTHER_STREAMS = 4 };
#define EXPIRY_NOTICE DAYS(30)

#define FIND(examination, is_grave, subject, ...)                                                                      \
    LIST_ADD((examination)->arena, (examination)->findings,                                                            \
             (struct diagnosis){is_grave, subject, arena_printf((examination)->arena, __VA_ARGS__)})

static void take_rows(struct examination *examination, const char *subject, const struct session *session, int rows) {
    for (int row = 0; row < rows; row++)
        FIND(examination, *session_text_at(session, row, "is_grave") == '1', subject, "%s",
             session_text_at(session, row, "finding"));
}

static void examine_database(struct examination *examination, const struct database *database, bool is_new_server) {
    SCOPED(arena) arena = {0};
    struct error err;
    struct db_schema schema = *database->schema->db;
    schema.refuses_newer = true;
    struct db *db = database_open(&arena, &schema, database->url, &arena);
    if (timeline_find_loss(db))
        FIND(examination, GRAVE, database->name, "It has lost commits, so selling has stopped. Run `orderly recover`.");
    if (!db_commit(db, &err)) {
        FIND(examination, GRAVE, database->name, "%s.%s%s", err.message,
             err.kind == ERROR_FATAL ? "" : " Check the server, and ",
             err.kind == ERROR_FATAL ? "" : database->url_setting);
        return;
    }
    SCOPED(session) session = session_open(database->url, NULL, SECONDS(10));
    take_rows(examination, database->name, &session, session_run(&session, &sql_examine_role, schema.name));
    if (is_new_server)
        take_rows(examination, database->name, &session,
                  session_run(&session, &sql_examine_server, id_format(&arena, (uint64_t)clock_now()),
                              arena_printf(&arena, "%" PRId64, examination->connections)));
    if (!session_check(&session, &err))
        FIND(examination, GRAVE, database->name, "%s. Run this again.", err.message);
}

void examine_databases(struct examination *examination) {
    const database_list databases = databases_list(examination->arena);
    EACH (database, databases) {
        bool is_new_server = true;
        for (const struct database *earlier = databases.at; earlier < database; earlier++)
            is_new_server &= !*earlier->url || !urls_share_a_server(earlier->url, database->url);
        if (*database->url)
            examine_database(examination, database, is_new_server);
        else
            FIND(examination, WARNING, database->name, "It was not checked. Set %s.", database->url_setting);
    }
}

/* Every process sends a sample each second. */
static void examine_processes(struct examination *examination, const struct bus *bus) {
    struct error err;
    struct mailbox *notices = mailbox_new(bus);
    int64_t heard[SERVICE_COUNT] = {0};
    const char *other_release[SERVICE_COUNT] = {0};
    const bool is_listening = mailbox_subscribe(notices, CHANNEL_NOTICE, EVERY_GATEWAY, EVERY_REPLICA, &err);
    for (const int64_t deadline = clock_monotonic() + LISTEN_MS; is_listening && clock_monotonic() < deadline;) {
        SCOPED(arena) arena = {0};
        struct bus_message *message = mailbox_take(notices, LISTEN_MS / 10);
        const Notice *notice = message ? PB_UNPACK(&arena, Notice, bus_payload(message)) : NULL;
        for (size_t id = 0; notice && notice->pulse && id < SERVICE_COUNT; id++) {
            if (strcmp(notice->pulse->service, schemas[id].service) != 0)
                continue;
            heard[id]++;
            if (strcmp(notice->pulse->release, ORDERLY_VERSION) != 0)
                other_release[id] =
                    arena_text(examination->arena, *notice->pulse->release ? notice->pulse->release : "1.0.0");
        }
        if (message)
            bus_message_free(message);
    }
    mailbox_free(notices);
    for (size_t id = 0; id < SERVICE_COUNT; id++) {
        if (!heard[id])
            FIND(examination, GRAVE, schemas[id].service,
                 "No process is running. Start one, or check ORDERLY_NATS_NAMESPACE.");
        if (other_release[id])
            FIND(examination, WARNING, schemas[id].service,
                 "A process is of release %s, and this command of " ORDERLY_VERSION ". Finish the upgrade.",
                 other_release[id]);
    }
}

static void examine_room(struct examination *examination, const struct bus *bus, const struct broker_facts *facts) {
    int64_t streams = OTHER_STREAMS;
    for (size_t number = 0; number < MAX_ORDER_DATABASES; number++)
        streams += *order_urls[number] ? STREAMS_OF_AN_ORDER_DATABASE : 0;
    struct error err;
    if (facts->max_bytes >= 0 && facts->max_bytes < streams * facts->stream_bytes)
        FIND(examination, GRAVE, "broker",
             "The account may store %" PRId64 " MiB, and the streams need %" PRId64
             ". Raise its limit, or lower ORDERLY_STREAM_MIB.",
             facts->max_bytes >> 20, streams * facts->stream_bytes >> 20);
    else if (!bus_try_stream(bus, &err))
        FIND(examination, WARNING, "broker",
             "It has no room for one more stream: %s. Give it more disk, or raise max_file_store.", err.message);
}

void examine_broker(struct examination *examination) {
    struct error err;
    struct broker_facts facts;
    struct bus *bus = bus_open("doctor", &err);
    if (!bus || !bus_describe(bus, &facts, &err)) {
        FIND(examination, GRAVE, "broker", "%s. Check ORDERLY_NATS_URL, and restart the broker if its disk was full.",
             err.message);
    } else {
        examine_room(examination, bus, &facts);
        examine_processes(examination, bus);
    }
    bus_close(bus);
}

static void examine_expiry(struct examination *examination, const char *setting, int64_t expires_at) {
    if (expires_at < clock_now() + EXPIRY_NOTICE)
        FIND(examination, expires_at < clock_now() + DAYS(1), setting, "The certificate's end is %.10s. Renew it.",
             time_format(expires_at).text);
}

void examine_providers(struct examination *examination) {
    struct error err;
    if (!providers_load(&err)) {
        FIND(examination, GRAVE, "providers", "%s.", err.message);
        return;
    }
    if (providers_all()->count == 0)
        FIND(examination, WARNING, "providers", "None was checked. Give this command the payment service's settings.");
    EACH (provider, *providers_all()) {
        if (!provider_check(provider, &err))
            FIND(examination, GRAVE, provider->name, "%s. Check its settings, and the way to it.", err.message);
        if (provider->expiring_setting)
            examine_expiry(examination, provider->expiring_setting, provider->expires_at);
    }
}

void examine_certificate(struct examination *examination, const char *setting) {
    const char *path = g_getenv(setting);
    struct error err;
    int64_t expires_at = 0;
    if (!path || !*path)
        return;
    if (certificate_expiry(path, &expires_at, &err))
        examine_expiry(examination, setting, expires_at);
    else
        FIND(examination, GRAVE, setting, "%s. Name a PEM certificate.", err.message);
}
