/* Pulls are made by hand: natsSubscription_Fetch can overrun its array before cnats 3.9. */
#include "common/messaging/queue.h"

#include "common/base/clock.h"
#include "common/base/crash_point.h"
#include "common/base/stop.h"
#include "common/messaging/nats/internal.h"
#include "common/telemetry/log.h"

#include <inttypes.h>
#include <string.h>

#define CONSUMER "workers"
#define NANOSECONDS(duration) ((duration)*INT64_C(1000000))

enum {
    PULL_WAIT_MS = 250,
    CHECK_EVERY_MS = 2000,
    LONGEST_LAG_MS = 10000,
    MUTE_AFTER_PULLS = 4,
    ACK_WAIT_MS = 30000,
    MAX_UNACKNOWLEDGED = 65536, /* shared by all replicas; reaching it would stall them */
    MAX_AGE_MINUTES = 10,       /* what expires unread is sent again from its outbox */
};

struct queue {
    const struct bus *bus;
    const char *address;
    natsSubscription *deliveries;
    natsInbox *inbox;
    uint64_t pulls;
    unsigned unanswered_pulls; /* in a row */
    int64_t checked_at, consumer_created_at;
    uint64_t missing; /* a sequence number that was delivered, and that the stream has lacked since `missing_since` */
    int64_t missing_since;
};

struct queue *queue_open(const struct bus *bus, const char *address, struct error *err) {
    struct queue *queue = g_memdup2(&(struct queue){.bus = bus, .address = address}, sizeof *queue);
    natsStatus status = natsInbox_Create(&queue->inbox);
    if (status == NATS_OK) {
        g_autofree char *every_pull = g_strconcat(queue->inbox, ".*", NULL);
        status = natsConnection_SubscribeSync(&queue->deliveries, bus->connection, every_pull);
    }
    if (status != NATS_OK) {
        bus_error(err, status, "subscribe");
        g_clear_pointer(&queue, queue_close);
    }
    return queue;
}

void queue_close(struct queue *queue) {
    natsSubscription_Destroy(queue->deliveries);
    natsInbox_Destroy(queue->inbox);
    g_free(queue);
}

static natsStatus read_progress(const struct bus *bus, const char *address, struct queue_progress *progress) {
    jsConsumerInfo *info = NULL;
    const natsStatus status =
        js_GetConsumerInfo(&info, bus->jetstream, bus_stream_name(address).text, CONSUMER, NULL, NULL);
    if (status == NATS_OK)
        *progress = (struct queue_progress){.delivered = info->Delivered.Stream,
                                            .waiting = info->NumPending,
                                            .created_at = info->Created,
                                            .has_leader = !info->Cluster || info->Cluster->Leader,
                                            .is_replicated = info->Cluster && info->Cluster->ReplicasLen > 0,
                                            .has_advanced = info->AckFloor.Consumer > 0};
    jsConsumerInfo_Destroy(info);
    return status;
}

bool queue_progress(const struct bus *bus, const char *address, struct queue_progress *progress) {
    return bus_is_connected(bus) && read_progress(bus, address, progress) == NATS_OK;
}

static natsStatus add_consumer(const struct queue *queue) {
    jsConsumerConfig config;
    jsConsumerConfig_Init(&config);
    config.Durable = CONSUMER;
    config.DeliverPolicy = js_DeliverAll;
    config.AckPolicy = js_AckExplicit;
    config.AckWait = NANOSECONDS(ACK_WAIT_MS);
    config.MaxAckPending = MAX_UNACKNOWLEDGED;
    return js_AddConsumer(NULL, queue->bus->jetstream, bus_stream_name(queue->address).text, &config, NULL, NULL);
}

/* The next check makes a new one. */
static bool discard_consumer(const struct queue *queue, const char *defect, struct error *err) {
    log_warning("replacing a consumer", LOG_TEXT("queue", queue->address), LOG_TEXT("error", defect));
    const natsStatus status =
        js_DeleteConsumer(queue->bus->jetstream, bus_stream_name(queue->address).text, CONSUMER, NULL, NULL);
    return status == NATS_OK ? error_set(err, "%s", defect) : bus_error(err, status, "delete a consumer");
}

/* nats-server 2.9.10 lists a new stream before it can send, and a consumer that another replica adds at that moment
 * takes messages for ever, and hands out none. One that has advanced is kept: a new one would start from the top. */
static bool check_answers(struct queue *queue, struct queue_progress progress, struct error *err) {
    if (progress.created_at != queue->consumer_created_at || !progress.has_leader)
        queue->unanswered_pulls = 0; /* the silence was its predecessor's, or an election's */
    queue->consumer_created_at = progress.created_at;
    if (queue->unanswered_pulls < MUTE_AFTER_PULLS)
        return true;
    if (!progress.has_advanced)
        return discard_consumer(queue, "the consumer was mute from the start", err);
    return error_set(err, "the consumer " CONSUMER " of %s answers no pull", bus_stream_name(queue->address).text);
}

/* In a cluster, a replica that lags may answer for the stream. */
static bool has_lost_tail(struct queue *queue, struct queue_progress progress, uint64_t last_sequence) {
    if (last_sequence >= queue->missing || progress.delivered < queue->missing) {
        queue->missing = progress.delivered;
        queue->missing_since = clock_monotonic();
    }
    return last_sequence < queue->missing &&
           (!progress.is_replicated ||
            (progress.has_leader && clock_monotonic() - queue->missing_since >= LONGEST_LAG_MS));
}

static bool declare(struct queue *queue, struct error *err) {
    /* The consumer is read first, so that in an intact stream it cannot be seen ahead. */
    struct queue_progress progress = {0};
    uint64_t last_sequence = 0;
    const natsStatus found = read_progress(queue->bus, queue->address, &progress);
    if (!bus_declare_stream(queue->bus, CHANNEL_QUEUE, queue->address, MINUTES(MAX_AGE_MINUTES), &last_sequence, err))
        return false;
    if (found != NATS_OK) { /* also when it was the stream that was missing */
        const natsStatus status = add_consumer(queue);
        return status == NATS_OK || bus_error(err, status, "declare a consumer");
    }
    if (has_lost_tail(queue, progress, last_sequence))
        return discard_consumer(queue, "the stream lost its tail", err);
    return check_answers(queue, progress, err);
}

static bool check_when_due(struct queue *queue, struct error *err) {
    if (!bus_is_connected(queue->bus))
        return error_set(err, "not connected to the broker");
    if (queue->checked_at && clock_monotonic() - queue->checked_at < CHECK_EVERY_MS)
        return true;
    if (!declare(queue, err))
        return false;
    queue->checked_at = clock_monotonic();
    return true;
}

/* Other statuses say that the consumer is gone, has no leader or refuses. */
static bool says_nothing_is_waiting(natsMsg *status) {
    const char *code = NULL;
    return natsMsgHeader_Get(status, "Status", &code) == NATS_OK &&
           (strcmp(code, "404") == 0 || strcmp(code, "408") == 0);
}

/* Takes the messages of the pull with that reply subject. False if the consumer gave no sign of life. */
static bool collect(const struct queue *queue, const char *reply, int64_t deadline, struct bus_message **messages,
                    size_t capacity, size_t *count) {
    bool is_answered = false;
    for (bool ended = false; !ended && *count < capacity;) {
        natsMsg *message = NULL;
        if (natsSubscription_NextMsg(&message, queue->deliveries, MAX(deadline - clock_monotonic(), 0)) != NATS_OK)
            break;
        if (natsMsg_GetReply(message)) {
            messages[(*count)++] = (struct bus_message *)message;
            is_answered = true;
            continue;
        }
        is_answered = is_answered || says_nothing_is_waiting(message);
        ended = strcmp(natsMsg_GetSubject(message), reply) == 0; /* else a late end of an earlier pull */
        natsMsg_Destroy(message);
    }
    return is_answered;
}

bool queue_pull(struct queue *queue, struct bus_message **messages, size_t capacity, size_t *count, struct error *err) {
    *count = 0;
    if (!check_when_due(queue, err)) {
        queue->checked_at = 0;
        queue->unanswered_pulls = 0;
        return false;
    }

    /* With no_wait and an expiry, the server ends the pull, by a status message, once it has delivered anything. */
    g_autofree char *reply = g_strdup_printf("%s.%" PRIu64, queue->inbox, ++queue->pulls);
    g_autofree char *subject =
        g_strdup_printf("$JS.API.CONSUMER.MSG.NEXT.%s." CONSUMER, bus_stream_name(queue->address).text);
    g_autofree char *request = g_strdup_printf("{\"batch\":%zu,\"no_wait\":true,\"expires\":%" PRId64 "}", capacity,
                                               NANOSECONDS(PULL_WAIT_MS));
    const natsStatus status = natsConnection_PublishRequestString(queue->bus->connection, subject, reply, request);
    if (status != NATS_OK)
        return bus_error(err, status, "pull");

    const int64_t deadline = clock_monotonic() + 2 * (int64_t)PULL_WAIT_MS;
    const bool is_answered = collect(queue, reply, deadline, messages, capacity, count);
    queue->unanswered_pulls = is_answered ? 0 : queue->unanswered_pulls + 1;
    if (!is_answered)
        queue->checked_at = 0;       /* a lost consumer looks like silence */
    if (queue->unanswered_pulls > 1) /* refusals come at once, and must not add up faster than silences */
        stop_wait(MAX(deadline - clock_monotonic(), 0));
    CRASH_POINT("after_pull", *count > 0);
    return true;
}

bool queue_is_answering(const struct queue *queue) {
    return queue->unanswered_pulls == 0;
}

/* A lost acknowledgement only causes a duplicate, so neither of these waits or reports. */
void queue_acknowledge(const struct queue *queue, const struct bus_message *message) {
    CRASH_POINT("before_acknowledgement", true);
    if (bus_is_connected(queue->bus))
        natsConnection_PublishString(queue->bus->connection, natsMsg_GetReply(NATS_MESSAGE(message)), "+ACK");
    CRASH_POINT("after_acknowledgement", true);
}

void queue_return(const struct queue *queue, const struct bus_message *message, int64_t delay) {
    g_autofree char *refusal = g_strdup_printf("-NAK {\"delay\":%" PRId64 "}", NANOSECONDS(delay));
    if (bus_is_connected(queue->bus))
        natsConnection_PublishString(queue->bus->connection, natsMsg_GetReply(NATS_MESSAGE(message)), refusal);
}
