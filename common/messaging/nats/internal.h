/* What the files of this folder share. */
#pragma once

#include "common/messaging/bus.h"

#include <nats/nats.h>

struct bus {
    natsConnection *connection;
    jsCtx *jetstream;
};

/* The interface's other two types are cnats's own, under another name. */
#define NATS_MESSAGE(message) ((natsMsg *)(message))
#define NATS_SUBSCRIPTION(subscription) ((natsSubscription *)(subscription))

struct subject {
    char text[160];
};

/* NAMESPACE.CHANNEL.ADDRESS */
struct subject bus_subject(enum channel channel, const char *address);
struct subject bus_stream_name(const char *address);
void bus_note_loss(void);
/* Describes a failed cnats call. Returns false. */
bool bus_error(struct error *err, natsStatus status, const char *what);
