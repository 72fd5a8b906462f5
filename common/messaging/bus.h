/* The message broker. With queue.h and mailbox.h this is all that Orderly asks of one, and nats/ implements all three.
 * It reconnects for ever; no call blocks for more than seconds. */
#pragma once

#include "common/base/bytes.h"
#include "common/base/settings.h"

enum channel {
    CHANNEL_QUEUE,  /* envelopes that JetStream stores until one replica takes them */
    CHANNEL_CALL,   /* envelopes whose sender waits, for one live replica */
    CHANNEL_NOTICE, /* receipts and answers for a sender */
    CHANNEL_EVENTS, /* public events */
};

/* The notice address at which every gateway listens. */
#define EVERY_GATEWAY "gateways"

struct bus;
struct bus_message;

extern const struct setting bus_settings[];

/* NULL on failure. Succeeds while the broker is down, too, and connects when it appears. */
struct bus *bus_open(const char *client_name, struct error *err);
/* Accepts NULL. */
void bus_close(struct bus *bus);
bool bus_is_connected(const struct bus *bus);
/* Rises whenever this process may have lost messages, coming or going. */
uint64_t bus_generation(void);

/* Best effort: false if it surely was not sent, and nothing is kept for later. */
bool bus_publish(const struct bus *bus, enum channel channel, const char *address, bytes message);
/* The same for a call. If nobody listens at the address, the broker says so in a notice to `bounce_to`. */
bool bus_call(const struct bus *bus, const char *address, const char *bounce_to, bytes message);
/* Waits until the stream has stored the message. */
bool bus_store(const struct bus *bus, enum channel channel, const char *address, bytes message);
/* Creates the stream for an address unless it exists, and gives its last sequence number. */
MUST_CHECK bool bus_declare_stream(const struct bus *bus, enum channel channel, const char *address, int64_t max_age,
                                   uint64_t *last_sequence, struct error *err);

struct broker_facts {
    int64_t max_bytes;    /* of the account's streams on disk; negative without a limit */
    int64_t stream_bytes; /* that each stream of this process may take, with its copies */
};
/* Whether the broker would find room for one more stream. It makes one, and deletes it. */
MUST_CHECK bool bus_try_stream(const struct bus *bus, struct error *err);
/* Fails unless JetStream answers. */
MUST_CHECK bool bus_describe(const struct bus *bus, struct broker_facts *facts, struct error *err);

bytes bus_payload(const struct bus_message *message);
/* The last word of `bounce_to`, if the message says that a call met nobody; otherwise NULL. */
const char *bus_bounced(struct bus_message *message);
void bus_message_free(struct bus_message *message);
