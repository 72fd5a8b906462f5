/* Pulls are made by hand: natsSubscription_Fetch can overrun its array before cnats 3.9. */
#include "common/queue.h"

#include "common/clock.h"
#include "common/crash_point.h"
#include "common/log.h"

#include <inttypes.h>
#include <string.h>

#define CONSUMER "workers"
#define NANOSECONDS(duration) ((duration)*INT64_C(1000000))

enum {
    PULL_WAIT_MS = 250,
    CHECK_EVERY_MS = 2000,
    ACK_WAIT_MS = 30000,
    MAX_UNACKNOWLEDGED = 65536, /* shared by all replicas; reaching it would stall them */
    MAX_AGE_MINUTES = 10,       /* what expires unread is sent again from its outbox */
};

bool queue_open(struct queue *queue, const struct bus *bus, const char *address, struct error *err) {
    *queue = (struct queue){.bus = bus, .address = address};
    natsStatus status = natsInbox_Create(&queue->inbox);
    if (status == NATS_OK) {
        g_autofree char *every_pull = g_strconcat(queue->inbox, ".*", NULL);
        status = natsConnection_SubscribeSync(&queue->deliveries, bus->connection, every_pull);
    }
    return status == NATS_OK || bus_error(err, status, "subscribe");
}

void queue_drop(struct queue *queue) {
    natsSubscription_Destroy(queue->deliveries);
    natsInbox_Destroy(queue->inbox);
}

static natsStatus read_progress(const struct bus *bus, const char *address, struct queue_progress *progress) {
    jsConsumerInfo *info = NULL;
    const natsStatus status =
        js_GetConsumerInfo(&info, bus->jetstream, bus_stream_name(address).text, CONSUMER, NULL, NULL);
    if (status == NATS_OK)
        *progress = (struct queue_progress){.delivered = info->Delivered.Stream, .waiting = info->NumPending};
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

static bool declare(const struct queue *queue, struct error *err) {
    /* The consumer is read first, so that in a sound stream it cannot be seen ahead. */
    struct queue_progress progress = {0};
    uint64_t last_sequence = 0;
    natsStatus status = read_progress(queue->bus, queue->address, &progress);
    if (!bus_declare_stream(queue->bus, CHANNEL_QUEUE, queue->address, MINUTES(MAX_AGE_MINUTES), &last_sequence, err))
        return false;
    if (status == NATS_OK && progress.delivered > last_sequence) {
        log_warning("the stream lost its tail; making its consumer again", LOG_TEXT("queue", queue->address));
        js_DeleteConsumer(queue->bus->jetstream, bus_stream_name(queue->address).text, CONSUMER, NULL, NULL);
        status = NATS_NOT_FOUND;
    }
    if (status != NATS_OK) /* also when it was the stream that was missing */
        status = add_consumer(queue);
    return status == NATS_OK || bus_error(err, status, "declare a consumer");
}

bool queue_pull(struct queue *queue, natsMsg **messages, size_t capacity, size_t *count, struct error *err) {
    *count = 0;
    if (!bus_is_connected(queue->bus)) {
        queue->checked_at = 0;
        return error_set(err, "not connected to the broker");
    }
    if (!queue->checked_at || clock_monotonic() - queue->checked_at >= CHECK_EVERY_MS) {
        if (!declare(queue, err))
            return false;
        queue->checked_at = clock_monotonic();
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
    for (bool ended = false; !ended && *count < capacity;) {
        natsMsg *message = bus_next(queue->deliveries, deadline - clock_monotonic());
        if (message && natsMsg_GetReply(message)) {
            messages[(*count)++] = message;
            continue;
        }
        ended = !message || strcmp(natsMsg_GetSubject(message), reply) == 0; /* else a late end of an earlier pull */
        if (!message || natsMsg_IsNoResponders(message))
            queue->checked_at = 0; /* a lost consumer looks like silence */
        natsMsg_Destroy(message);
    }
    CRASH_POINT("after_pull", *count > 0);
    return true;
}

/* A lost acknowledgement only causes a duplicate, so neither of these waits or reports. */
void queue_acknowledge(const struct queue *queue, const natsMsg *message) {
    CRASH_POINT("before_acknowledgement", true);
    if (bus_is_connected(queue->bus))
        natsConnection_PublishString(queue->bus->connection, natsMsg_GetReply(message), "+ACK");
    CRASH_POINT("after_acknowledgement", true);
}

void queue_return(const struct queue *queue, const natsMsg *message, int64_t delay) {
    g_autofree char *refusal = g_strdup_printf("-NAK {\"delay\":%" PRId64 "}", NANOSECONDS(delay));
    if (bus_is_connected(queue->bus))
        natsConnection_PublishString(queue->bus->connection, natsMsg_GetReply(message), refusal);
}
