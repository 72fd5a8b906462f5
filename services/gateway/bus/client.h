/* The gateway's side of the bus. Items are gathered into envelopes, which leave once per turn of the event loop.
 * Only the loop's thread may use a bus client. */
#pragma once

#include "common/messaging/bus.h"
#include "common/messaging/envelope.h"
#include "services/gateway/rules/backlog.h"
#include "services/gateway/rules/clock_offset.h"

struct bus_client;

/* NULL on failure. */
struct bus_client *bus_client_new(const struct bus *bus, struct error *err);
void bus_client_free(struct bus_client *client);
/* Readable when notices have come. */
int bus_client_descriptor(const struct bus_client *client);

/* Names the envelope in which a call leaves. */
struct call_receipt {
    const struct link *link;
    uint64_t envelope;
    bool has_deadline;
};
/* A call that changes something takes no effect after CALL_DEADLINE_MS, so it is over when its caller gives up. */
enum { CALL_DEADLINE_MS = 4000, CALL_TIMEOUT_MS = 5000 };
/* Gives the item its deadline, if it needs one. */
struct call_receipt bus_client_call(struct bus_client *client, const char *address, Item *item);
/* Whether the call is known to have met nobody or, unless it may yet change something, to have lost its way back. */
bool bus_client_call_failed(struct call_receipt receipt);
/* While the circuit of an address is open, calls to it are not sent. They fail, as do those that are out. */
void bus_client_set_circuit(struct bus_client *client, const char *address, bool is_circuit_open);

/* Why a placement cannot be queued now, or NULL. */
Problem *bus_client_refusal(const struct bus_client *client, struct arena *arena);
struct placement_receipt {
    struct envelope_id envelope_id; /* its time is the deadline */
    uint32_t position;
};
/* One order database's queue. What this points to must last as long as the bus client. */
struct destination {
    const char *queue;
    const struct clock_offset *clock;
    const struct backlog *backlog;
};
/* Queues a placement, and sends it again until it has a receipt or is overdue. It is not taken for lost while it may
 * merely be waiting in the backlog. */
struct placement_receipt bus_client_place(struct bus_client *client, struct destination destination, const Item *item);
/* For when a replica has died, perhaps with placements in its hands: their back-off starts again. */
void bus_client_hasten_resends(struct bus_client *client);

/* Hands over the notices that have come. They last until the next call. */
void bus_client_receive(struct bus_client *client, void (*take)(const Notice *notice, void *context), void *context);
/* Sends what is due. Returns true if something is left to send in a millisecond. */
bool bus_client_send(struct bus_client *client, size_t open_requests);
/* Whether any placement still lacks its receipt. */
bool bus_client_has_backlog(const struct bus_client *client);
