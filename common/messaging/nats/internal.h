/* What the files of this folder share. */
#pragma once

#include "common/messaging/bus.h"

#include <nats/nats.h>

struct bus {
    natsConnection *connection;
    jsCtx *jetstream;
};

/* A bus_message is cnats's own type, under another name. */
#define NATS_MESSAGE(message) ((natsMsg *)(message))

struct subject {
    char text[160];
};

/* NAMESPACE.CHANNEL.ADDRESS */
struct subject bus_subject(enum channel channel, const char *address);
struct subject bus_stream_name(const char *address);
void bus_note_loss(void);
/* Describes a failed cnats call. Returns false. */
bool bus_error(struct error *err, natsStatus status, const char *what);

/* cnats closes a subscription on its delivery thread, and leaks what that thread destroys after nats_Close. */
void mailboxes_wait_until_closed(void);
