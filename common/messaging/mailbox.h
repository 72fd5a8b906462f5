/* Receives calls or notices, and keeps a bounded number until its one reader takes them. */
#pragma once

#include "common/messaging/bus.h"

struct mailbox *mailbox_new(const struct bus *bus);
void mailbox_free(struct mailbox *mailbox);

enum recipients { EVERY_REPLICA, ONE_REPLICA };
/* The address may end in a wildcard. */
MUST_CHECK bool mailbox_subscribe(struct mailbox *mailbox, enum channel channel, const char *address,
                                  enum recipients recipients, struct error *err);
void mailbox_unsubscribe(struct mailbox *mailbox, const char *address);
/* Asks the broker to send no more, and waits for what it has sent. */
void mailbox_drain(struct mailbox *mailbox);

/* Readable while there is a message. */
int mailbox_descriptor(const struct mailbox *mailbox);
/* The next message, for the caller to free, or NULL if none came within `wait`. */
struct bus_message *mailbox_take(struct mailbox *mailbox, int64_t wait);
