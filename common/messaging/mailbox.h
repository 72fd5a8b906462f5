/* Carries messages from the broker client's threads to an event loop. */
#pragma once

#include "common/base/arena.h"
#include "common/messaging/bus.h"

#include <pthread.h>

struct mailbox {
    int descriptor; /* readable when there is mail */
    pthread_mutex_t lock;
    GQueue messages;
    size_t size;
    struct subscription *subscriptions[3];
    size_t subscription_count;
};

void mailbox_init(struct mailbox *mailbox);
/* The mailbox itself must stay in memory until the bus is closed: a callback may still be on its way. */
void mailbox_close(struct mailbox *mailbox);
/* Receives the notices for an address, which may end in a wildcard. */
MUST_CHECK bool mailbox_subscribe(struct mailbox *mailbox, const struct bus *bus, const char *address,
                                  struct error *err);
/* The caller pops and frees each bus_message. */
GQueue mailbox_empty(struct mailbox *mailbox);
