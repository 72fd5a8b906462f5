#include "common/messaging/mailbox.h"

#include "common/base/clock.h"
#include "common/messaging/nats/internal.h"

#include <glib.h>
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* Past this, messages are dropped, as the broker may also do. */
enum { MAX_BYTES = 32 << 20, MESSAGE_OVERHEAD_BYTES = 256, DRAIN_MS = 2000 };

/* Each subscription holds a reference, since its callback may run after it was destroyed. */
struct mailbox {
    const struct bus *bus;
    GHashTable *subscriptions; /* by address */
    int descriptor;
    pthread_mutex_t lock;
    GQueue messages;
    size_t size;
};

static _Atomic int open_subscriptions;

static void destroy_subscription(void *subscription) {
    natsSubscription_Destroy(subscription);
}

struct mailbox *mailbox_new(const struct bus *bus) {
    struct mailbox *mailbox = g_atomic_rc_box_new0(struct mailbox);
    mailbox->bus = bus;
    pthread_mutex_init(&mailbox->lock, NULL);
    mailbox->subscriptions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, destroy_subscription);
    mailbox->descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return mailbox;
}

static void clear(void *context) {
    struct mailbox *mailbox = context;
    for (natsMsg *message; (message = g_queue_pop_head(&mailbox->messages));)
        natsMsg_Destroy(message);
    close(mailbox->descriptor);
}

static void release(void *mailbox) {
    g_atomic_rc_box_release_full(mailbox, clear);
}

static void on_subscription_closed(void *mailbox) {
    release(mailbox);
    open_subscriptions--;
}

void mailboxes_wait_until_closed(void) {
    const int64_t give_up_at = clock_monotonic() + DRAIN_MS;
    while (open_subscriptions > 0 && clock_monotonic() < give_up_at)
        g_usleep(G_TIME_SPAN_MILLISECOND);
}

void mailbox_free(struct mailbox *mailbox) {
    g_hash_table_unref(mailbox->subscriptions);
    release(mailbox);
}

static size_t cost_of(const natsMsg *message) {
    return (size_t)natsMsg_GetDataLength(message) + MESSAGE_OVERHEAD_BYTES;
}

static void on_message(G_GNUC_UNUSED natsConnection *connection, G_GNUC_UNUSED natsSubscription *subscription,
                       natsMsg *message, void *context) {
    struct mailbox *mailbox = context;
    pthread_mutex_lock(&mailbox->lock);
    const bool has_room = mailbox->size < MAX_BYTES;
    if (mailbox->size == 0)
        eventfd_write(mailbox->descriptor, 1);
    if (has_room) {
        mailbox->size += cost_of(message);
        g_queue_push_tail(&mailbox->messages, message);
    }
    pthread_mutex_unlock(&mailbox->lock);
    if (!has_room) {
        natsMsg_Destroy(message);
        bus_note_loss();
    }
}

bool mailbox_subscribe(struct mailbox *mailbox, enum channel channel, const char *address, enum recipients recipients,
                       struct error *err) {
    natsConnection *connection = mailbox->bus->connection;
    const struct subject subject = bus_subject(channel, address);
    natsSubscription *subscription = NULL;
    const natsStatus status =
        recipients == ONE_REPLICA
            ? natsConnection_QueueSubscribe(&subscription, connection, subject.text, address, on_message, mailbox)
            : natsConnection_Subscribe(&subscription, connection, subject.text, on_message, mailbox);
    if (status != NATS_OK)
        return bus_error(err, status, "subscribe");
    open_subscriptions++;
    natsSubscription_SetOnCompleteCB(subscription, on_subscription_closed, g_atomic_rc_box_acquire(mailbox));
    g_hash_table_insert(mailbox->subscriptions, g_strdup(address), subscription);
    return true;
}

void mailbox_unsubscribe(struct mailbox *mailbox, const char *address) {
    g_hash_table_remove(mailbox->subscriptions, address);
}

void mailbox_drain(struct mailbox *mailbox) {
    g_autoptr(GList) subscriptions = g_hash_table_get_values(mailbox->subscriptions);
    for (const GList *each = subscriptions; each; each = each->next)
        natsSubscription_DrainTimeout(each->data, DRAIN_MS);
    for (const GList *each = subscriptions; each; each = each->next)
        natsSubscription_WaitForDrainCompletion(each->data, DRAIN_MS);
}

int mailbox_descriptor(const struct mailbox *mailbox) {
    return mailbox->descriptor;
}

struct bus_message *mailbox_take(struct mailbox *mailbox, int64_t wait) {
    if (wait > 0)
        poll(&(struct pollfd){.fd = mailbox->descriptor, .events = POLLIN}, 1, (int)wait);
    pthread_mutex_lock(&mailbox->lock);
    natsMsg *message = g_queue_pop_head(&mailbox->messages);
    mailbox->size -= message ? cost_of(message) : 0;
    if (message && mailbox->size == 0)
        eventfd_read(mailbox->descriptor, &(eventfd_t){0});
    pthread_mutex_unlock(&mailbox->lock);
    return (struct bus_message *)message;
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
