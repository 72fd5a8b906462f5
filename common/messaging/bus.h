/* The connection to NATS, and the subjects on it. It reconnects for ever; no call blocks for more than seconds. */
#pragma once

#include "common/bytes.h"
#include "common/settings.h"

#include <nats/nats.h>

/* A subject is NAMESPACE.CHANNEL.ADDRESS. */
enum channel {
    CHANNEL_QUEUE,  /* envelopes that JetStream stores until one replica takes them */
    CHANNEL_CALL,   /* envelopes whose sender waits, for one live replica */
    CHANNEL_NOTICE, /* receipts and answers for a sender */
    CHANNEL_EVENTS, /* public events */
};

/* The notice address at which every gateway listens. */
#define EVERY_GATEWAY "gateways"

struct bus {
    natsConnection *connection;
    jsCtx *jetstream;
};

struct subject {
    char text[160];
};

extern const struct setting bus_settings[];

/* Succeeds while the broker is down, too, and connects when it appears. */
MUST_CHECK bool bus_open(struct bus *bus, const char *client_name, struct error *err);
void bus_drop(struct bus *bus);
bool bus_is_connected(const struct bus *bus);
/* Rises whenever this process may have lost messages, coming or going. */
uint64_t bus_generation(void);
void bus_note_loss(void);

/* Whether the text is safe as a token of a subject: 1 to 48 letters, digits, '-' and '_'. */
bool bus_is_address(const char *text);
struct subject bus_subject(enum channel channel, const char *address);
struct subject bus_stream_name(const char *address);

/* Best effort: false if it surely was not sent, and nothing is kept for later. */
bool bus_publish(const struct bus *bus, enum channel channel, const char *address, bytes message);
/* A subscription to read with bus_next. Replicas that listen at one address share its messages. */
MUST_CHECK bool bus_listen(const struct bus *bus, enum channel channel, const char *address,
                           natsSubscription **subscription, struct error *err);
/* The next message, to be destroyed by the caller, or NULL if none came within `wait`. */
natsMsg *bus_next(natsSubscription *subscription, int64_t wait);
bytes bus_payload(const natsMsg *message);

/* Creates the stream for a subject unless it exists, and gives its last sequence number. */
MUST_CHECK bool bus_declare_stream(const struct bus *bus, enum channel channel, const char *address, int64_t max_age,
                                   uint64_t *last_sequence, struct error *err);
/* Describes a failed cnats call. Returns false. */
bool bus_error(struct error *err, natsStatus status, const char *what);
