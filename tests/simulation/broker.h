/* The broker and the network, in memory. broker.c and streams.c stand in for common/messaging/nats. */
#pragma once

#include "tests/simulation/replicas.h"

struct bus {
    struct replica *replica;
    uint64_t generation;
    int64_t down_until;
    int64_t next_arrival_at;        /* at the broker, of what it sends: a connection keeps its order */
    int64_t heard_at[MAX_REPLICAS]; /* by slot: when the newest heartbeat that the slot has had from it was sent */
};

struct bus_message {
    bytes payload;
    const char *bounced;
    struct stored_message *stored; /* if it is from a queue */
};
struct bus_message *message_new(bytes payload);

void broker_cut_link(enum fault fault);
void broker_stall_link(enum fault fault);
void broker_disconnect(enum fault fault);
void broker_wipe(enum fault fault);
/* Delivers again some messages of long ago, which the inbox may have forgotten. */
void broker_repeat_old_messages(void);

/* streams.c */
void stream_append(const char *address, bytes payload);
void streams_wipe(void);
