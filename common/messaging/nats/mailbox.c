#include "common/messaging/mailbox.h"
#include "common/messaging/nats/internal.h"

#include <sys/eventfd.h>

/* Past this, notices are dropped, as the broker may also do. */
enum { MAX_BYTES = 32 << 20, MESSAGE_OVERHEAD_BYTES = 256 };

void mailbox_init(struct mailbox *mailbox) {
    *mailbox =
        (struct mailbox){.descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), .lock = PTHREAD_MUTEX_INITIALIZER};
}

static void on_message(G_GNUC_UNUSED natsConnection *connection, G_GNUC_UNUSED natsSubscription *subscription,
                       natsMsg *message, void *context) {
    struct mailbox *mailbox = context;
    pthread_mutex_lock(&mailbox->lock);
    const bool has_room = mailbox->size < MAX_BYTES, was_empty = mailbox->size == 0;
    if (has_room) {
        mailbox->size += (size_t)natsMsg_GetDataLength(message) + MESSAGE_OVERHEAD_BYTES;
        g_queue_push_tail(&mailbox->messages, message);
    }
    if (was_empty)
        eventfd_write(mailbox->descriptor, 1);
    pthread_mutex_unlock(&mailbox->lock);
    if (!has_room) {
        natsMsg_Destroy(message);
        bus_note_loss();
    }
}

bool mailbox_subscribe(struct mailbox *mailbox, const struct bus *bus, const char *address, struct error *err) {
    g_assert(mailbox->subscription_count < G_N_ELEMENTS(mailbox->subscriptions));
    natsSubscription *subscription = NULL;
    const natsStatus status = natsConnection_Subscribe(&subscription, bus->connection,
                                                       bus_subject(CHANNEL_NOTICE, address).text, on_message, mailbox);
    mailbox->subscriptions[mailbox->subscription_count++] = (struct subscription *)subscription;
    return status == NATS_OK || bus_error(err, status, "subscribe");
}

GQueue mailbox_empty(struct mailbox *mailbox) {
    pthread_mutex_lock(&mailbox->lock);
    const GQueue messages = mailbox->messages;
    if (messages.length)
        eventfd_read(mailbox->descriptor, &(eventfd_t){0});
    g_queue_init(&mailbox->messages);
    mailbox->size = 0;
    pthread_mutex_unlock(&mailbox->lock);
    return messages;
}

static void destroy_message(void *message) {
    natsMsg_Destroy(message);
}

void mailbox_close(struct mailbox *mailbox) {
    for (size_t i = 0; i < mailbox->subscription_count; i++)
        bus_unsubscribe(mailbox->subscriptions[i]);
    pthread_mutex_lock(&mailbox->lock);
    g_queue_clear_full(&mailbox->messages, destroy_message);
    mailbox->size = MAX_BYTES;
    pthread_mutex_unlock(&mailbox->lock);
}
