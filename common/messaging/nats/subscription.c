#include "common/messaging/nats/internal.h"

#include <glib.h>

enum { MAX_PENDING_MESSAGES = 16384, MAX_PENDING_BYTES = 16 << 20 };

struct subscription *bus_listen(const struct bus *bus, enum channel channel, const char *address, struct error *err) {
    natsSubscription *subscription = NULL;
    natsStatus status =
        natsConnection_QueueSubscribeSync(&subscription, bus->connection, bus_subject(channel, address).text, address);
    if (status == NATS_OK)
        status = natsSubscription_SetPendingLimits(subscription, MAX_PENDING_MESSAGES, MAX_PENDING_BYTES);
    if (status != NATS_OK) {
        bus_error(err, status, "subscribe");
        g_clear_pointer(&subscription, natsSubscription_Destroy);
    }
    return (struct subscription *)subscription;
}

struct bus_message *bus_next(struct subscription *subscription, int64_t wait) {
    natsMsg *message = NULL;
    const natsStatus status = natsSubscription_NextMsg(&message, NATS_SUBSCRIPTION(subscription), MAX(wait, 0));
    return status == NATS_OK ? (struct bus_message *)message : NULL;
}

bool bus_drain(struct subscription *subscription) {
    return natsSubscription_Drain(NATS_SUBSCRIPTION(subscription)) == NATS_OK;
}

void bus_unsubscribe(struct subscription *subscription) {
    natsSubscription_Destroy(NATS_SUBSCRIPTION(subscription));
}

bytes bus_payload(const struct bus_message *message) {
    return BYTES(natsMsg_GetData(NATS_MESSAGE(message)), (size_t)natsMsg_GetDataLength(NATS_MESSAGE(message)));
}

const char *bus_bounced(struct bus_message *message) {
    natsMsg *notice = NATS_MESSAGE(message);
    return natsMsg_IsNoResponders(notice) ? strrchr(natsMsg_GetSubject(notice), '.') + 1 : NULL;
}

void bus_message_free(struct bus_message *message) {
    natsMsg_Destroy(NATS_MESSAGE(message));
}
