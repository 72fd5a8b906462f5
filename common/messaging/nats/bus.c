#include "common/messaging/nats/internal.h"

#include "common/base/clock.h"
#include "common/base/shadow.h"
#include "common/base/stop.h"
#include "common/messaging/envelope.h"
#include "common/telemetry/log.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum {
    CALL_TIMEOUT_MS = 2000,
    RECONNECT_WAIT_MS = 200,
    PING_INTERVAL_MS = 2000,
    HANDSHAKE_TIMEOUT_MS = 10000,
};

static struct {
    const char *url, *namespace;
    const char *ca_file, *certificate_file, *key_file, *credentials_file;
    int64_t stream_replicas, stream_mib;
} settings = {.namespace = "orderly"};

const struct setting bus_settings[] = {
    {"ORDERLY_NATS_URL", SETTING_SECRET, &settings.url,
     .help = "The NATS servers, separated by commas, as `nats://user:password@host:4222`; `tls://` requires TLS."},
    {"ORDERLY_NATS_CA_FILE", SETTING_TEXT, &settings.ca_file, "",
     .help = "A PEM file of authorities to trust for the NATS servers' certificates. Setting it requires TLS."},
    {"ORDERLY_NATS_CERT_FILE", SETTING_TEXT, &settings.certificate_file, "",
     .help = "A PEM file with this client's certificate chain, for NATS servers that verify clients."},
    {"ORDERLY_NATS_KEY_FILE", SETTING_TEXT, &settings.key_file, "", .help = "The PEM file of that certificate's key."},
    {"ORDERLY_NATS_CREDENTIALS_FILE", SETTING_TEXT, &settings.credentials_file, "",
     .help = "A `.creds` file with a user's JWT and NKey seed, for NATS servers that are run by an operator."},
    {"ORDERLY_NATS_NAMESPACE", SETTING_TEXT, &settings.namespace, "orderly",
     .help = "The first word of every subject and stream name."},
    {"ORDERLY_STREAM_REPLICAS", SETTING_NUMBER, &settings.stream_replicas, "1", 1, 5,
     .help = "Copies that JetStream keeps of each stream that this process creates."},
    {"ORDERLY_STREAM_MIB", SETTING_NUMBER, &settings.stream_mib, "128", 8, 1 << 20,
     .help = "The size of each stream that this process creates; beyond it the oldest messages go."},
    {0},
};

static atomic_bool closing;
static _Atomic uint64_t generation;

bool bus_error(struct error *err, natsStatus status, const char *what) {
    natsStatus last = NATS_OK;
    const char *detail = nats_GetLastError(&last);
    return error_set(err, "could not %s: %s", what, last == status && detail ? detail : natsStatus_GetText(status));
}

static void on_connected(G_GNUC_UNUSED natsConnection *connection, G_GNUC_UNUSED void *context) {
    bus_note_loss();
    log_info("connected to the broker");
}

static void on_disconnected(G_GNUC_UNUSED natsConnection *connection, G_GNUC_UNUSED void *context) {
    bus_note_loss();
    if (!closing)
        log_warning("lost the broker");
}

/* cnats gives up for good after repeated authentication failures. Nothing is lost by a restart. */
static void on_closed(natsConnection *connection, G_GNUC_UNUSED void *context) {
    if (closing)
        return;
    const char *detail = NULL;
    log_error("the broker refuses this client; check ORDERLY_NATS_URL",
              LOG_TEXT("error", natsStatus_GetText(natsConnection_GetLastError(connection, &detail))));
    _exit(1);
}

static void on_error(G_GNUC_UNUSED natsConnection *connection, G_GNUC_UNUSED natsSubscription *subscription,
                     natsStatus status, G_GNUC_UNUSED void *context) {
    bus_note_loss();
    log_warning("broker error", LOG_TEXT("error", natsStatus_GetText(status)));
}

/* The setters fail only for arguments out of range, and these are constants. */
static void set_options(natsOptions *options, const char *client_name) {
    natsOptions_SetName(options, client_name);
    natsOptions_SetSendAsap(options, true); /* otherwise each hop waits 1 ms; our messages are batches already */
    natsOptions_UseGlobalMessageDelivery(options, true); /* one thread, so that subscriptions keep the wire's order */
    natsOptions_SetMaxReconnect(options, -1);
    natsOptions_SetReconnectWait(options, RECONNECT_WAIT_MS);
    natsOptions_SetReconnectBufSize(options, 1 << 16);
    natsOptions_SetPingInterval(options, PING_INTERVAL_MS);
    natsOptions_SetWriteDeadline(options, CALL_TIMEOUT_MS);
    natsOptions_SetReconnectedCB(options, on_connected, NULL);
    natsOptions_SetDisconnectedCB(options, on_disconnected, NULL);
    natsOptions_SetClosedCB(options, on_closed, NULL);
    natsOptions_SetErrorHandler(options, on_error, NULL);
}

static bool set_security(natsOptions *options, struct error *err) {
    natsStatus status = NATS_OK;
    /* The scheme alone does not enforce it. */
    if (strstr(settings.url, "tls://") || *settings.ca_file || *settings.certificate_file)
        status = natsOptions_SetSecure(options, true);
    if (status != NATS_OK)
        return bus_error(err, status, "use TLS");
    if (*settings.ca_file && (status = natsOptions_LoadCATrustedCertificates(options, settings.ca_file)) != NATS_OK)
        return bus_error(err, status, "use ORDERLY_NATS_CA_FILE");
    if (*settings.certificate_file || *settings.key_file)
        status = natsOptions_LoadCertificatesChain(options, settings.certificate_file, settings.key_file);
    if (status != NATS_OK)
        return bus_error(err, status, "use ORDERLY_NATS_CERT_FILE with ORDERLY_NATS_KEY_FILE");
    if (!*settings.credentials_file)
        return true;
    if (access(settings.credentials_file, R_OK) != 0) /* cnats reads it only while connecting, and tries for ever */
        return error_set(err, "could not read ORDERLY_NATS_CREDENTIALS_FILE: %s", g_strerror(errno));
    status = natsOptions_SetUserCredentialsFromFiles(options, settings.credentials_file, NULL);
    return status == NATS_OK || bus_error(err, status, "use ORDERLY_NATS_CREDENTIALS_FILE");
}

static bool is_broken_handshake(natsStatus status) {
    return status == NATS_CONNECTION_CLOSED || status == NATS_IO_ERROR || status == NATS_TIMEOUT;
}

/* cnats waits in the background for a server that is absent, but gives up for good if its very first handshake breaks
 * off, as it does with a frozen server, or a load balancer in front of an absent one. That is waited out here. Any
 * other failure is believed only when it repeats, since a server that dies in mid-handshake can cause one too. */
static natsStatus connect_with_retries(struct bus *bus, natsOptions *options) {
    const int64_t give_up_at = clock_monotonic() + HANDSHAKE_TIMEOUT_MS;
    natsStatus previous = NATS_OK;
    while (clock_monotonic() < give_up_at && !stop_is_requested()) {
        const natsStatus status = natsConnection_Connect(&bus->connection, options);
        if (status == NATS_OK)
            return status;
        if (status == previous && !is_broken_handshake(status))
            break;
        previous = status;
        stop_wait(RECONNECT_WAIT_MS);
    }
    natsOptions_SetRetryOnFailedConnect(options, true, on_connected, NULL);
    return natsConnection_Connect(&bus->connection, options);
}

static bool connect_bus(struct bus *bus, const char *client_name, struct error *err) {
    if (!bus_is_address(settings.namespace))
        return error_set(err, "ORDERLY_NATS_NAMESPACE must be 1 to %d letters, digits, - and _", MAX_ADDRESS_LENGTH);
    g_auto(GStrv) servers = g_strsplit(settings.url, ",", -1);
    natsOptions *options = NULL;
    natsStatus status = natsOptions_Create(&options);
    if (status == NATS_OK) {
        set_options(options, client_name);
        status = natsOptions_SetServers(options, (const char **)servers, (int)g_strv_length(servers));
    }
    if (status == NATS_OK && !set_security(options, err)) {
        natsOptions_Destroy(options);
        return false;
    }
    if (status == NATS_OK)
        status = connect_with_retries(bus, options);
    natsOptions_Destroy(options);
    if (status != NATS_OK && status != NATS_NOT_YET_CONNECTED) /* not bus_error: cnats would quote the URL */
        return error_set(err, "could not use ORDERLY_NATS_URL: %s", natsStatus_GetText(status));
    if (status == NATS_NOT_YET_CONNECTED)
        log_warning("waiting for the broker at ORDERLY_NATS_URL");
    jsOptions jetstream_options;
    jsOptions_Init(&jetstream_options);
    jetstream_options.Wait = CALL_TIMEOUT_MS;
    status = natsConnection_JetStream(&bus->jetstream, bus->connection, &jetstream_options);
    return status == NATS_OK || bus_error(err, status, "use JetStream");
}

struct bus *bus_open(const char *client_name, struct error *err) {
    struct bus *bus = g_new0(struct bus, 1);
    if (!connect_bus(bus, client_name, err))
        g_clear_pointer(&bus, bus_close);
    return bus;
}

void bus_close(struct bus *bus) {
    g_autofree struct bus *closed = bus;
    if (!closed || !bus->connection)
        return;
    closing = true;
    if (bus_is_connected(bus))
        natsConnection_FlushTimeout(bus->connection, CALL_TIMEOUT_MS);
    jsCtx_Destroy(bus->jetstream);
    natsConnection_Destroy(bus->connection);
    mailboxes_wait_until_closed();
    nats_CloseAndWait(CALL_TIMEOUT_MS);
}

bool bus_is_connected(const struct bus *bus) {
    return natsConnection_Status(bus->connection) == NATS_CONN_STATUS_CONNECTED;
}

uint64_t bus_generation(void) {
    return generation;
}

void bus_note_loss(void) {
    generation++;
}

struct subject bus_subject(enum channel channel, const char *address) {
    static const char *const channels[] = {"queue", "call", "notice", "events"};
    struct subject subject;
    g_snprintf(subject.text, sizeof subject.text, "%s%s.%s.%s", shadow_is_on() ? "shadow-" : "", settings.namespace,
               channels[channel], address);
    return subject;
}

struct subject bus_stream_name(const char *address) {
    struct subject name;
    g_snprintf(name.text, sizeof name.text, "%s%s-%s", shadow_is_on() ? "shadow-" : "", settings.namespace, address);
    return name;
}

bool bus_publish(const struct bus *bus, enum channel channel, const char *address, bytes message) {
    return bus_is_connected(bus) && natsConnection_Publish(bus->connection, bus_subject(channel, address).text,
                                                           message.data, (int)message.len) == NATS_OK;
}

bool bus_call(const struct bus *bus, const char *address, const char *bounce_to, bytes message) {
    return bus_is_connected(bus) &&
           natsConnection_PublishRequest(bus->connection, bus_subject(CHANNEL_CALL, address).text,
                                         bus_subject(CHANNEL_NOTICE, bounce_to).text, message.data,
                                         (int)message.len) == NATS_OK;
}

bool bus_store(const struct bus *bus, enum channel channel, const char *address, bytes message) {
    return js_Publish(NULL, bus->jetstream, bus_subject(channel, address).text, message.data, (int)message.len, NULL,
                      NULL) == NATS_OK;
}

bool bus_declare_stream(const struct bus *bus, enum channel channel, const char *address, int64_t max_age,
                        uint64_t *last_sequence, struct error *err) {
    const struct subject name = bus_stream_name(address), subject = bus_subject(channel, address);
    jsStreamInfo *info = NULL;
    natsStatus status = js_GetStreamInfo(&info, bus->jetstream, name.text, NULL, NULL);
    if (status == NATS_NOT_FOUND) {
        jsStreamConfig config;
        jsStreamConfig_Init(&config); /* limits retention, on disk */
        config.Name = name.text;
        config.Subjects = (const char *[]){subject.text};
        config.SubjectsLen = 1;
        config.MaxAge = max_age * 1000 * 1000;
        config.MaxBytes = settings.stream_mib << 20;
        config.Replicas = settings.stream_replicas;
        status = js_AddStream(&info, bus->jetstream, &config, NULL, NULL);
    }
    if (status != NATS_OK)
        return bus_error(err, status, "declare a stream");
    *last_sequence = info->State.LastSeq;
    jsStreamInfo_Destroy(info);
    return true;
}

bool bus_describe(const struct bus *bus, struct broker_facts *facts, struct error *err) {
    jsAccountInfo *account = NULL;
    if (!bus_is_connected(bus))
        return error_set(err, "it does not accept a connection");
    const natsStatus status = js_GetAccountInfo(&account, bus->jetstream, NULL, NULL);
    if (status != NATS_OK)
        return bus_error(err, status, "ask JetStream");
    *facts = (struct broker_facts){account->Limits.MaxStore, (settings.stream_mib << 20) * settings.stream_replicas};
    jsAccountInfo_Destroy(account);
    return true;
}

bool bus_try_stream(const struct bus *bus, struct error *err) {
    uint64_t last_sequence = 0;
    const bool is_usable =
        bus_declare_stream(bus, CHANNEL_QUEUE, "trial", MINUTES(1), &last_sequence, err) &&
        (bus_store(bus, CHANNEL_QUEUE, "trial", BYTES("trial", 1)) || error_set(err, "could not store a message"));
    js_DeleteStream(bus->jetstream, bus_stream_name("trial").text, NULL, NULL);
    return is_usable;
}
