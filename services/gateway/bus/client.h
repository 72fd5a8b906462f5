/* The gateway's side of the bus. Items are gathered into envelopes, which leave once per turn of the event loop.
 * Only the loop's thread may use a courier. */
#pragma once

#include "common/messaging/bus.h"
#include "common/messaging/envelope.h"
#include "services/gateway/admission/backlog.h"
#include "services/gateway/bus/far_clock.h"

struct courier;

/* NULL on failure. */
struct courier *courier_new(const struct bus *bus, struct error *err);
void courier_free(struct courier *courier);
/* Readable when notices have come. */
int courier_descriptor(const struct courier *courier);

/* Names the envelope in which a call leaves. */
struct call_receipt {
    const struct link *link;
    uint64_t envelope;
};
struct call_receipt courier_call(struct courier *courier, const char *address, const Item *item);
/* Whether the call is known to have met nobody, or to have lost its way back. */
bool courier_call_failed(struct call_receipt receipt);
/* While an address is shut, calls to it are not sent. They fail, as do those that are out. */
void courier_shut(struct courier *courier, const char *address, bool is_shut);

/* Why a placement cannot be queued now, or NULL. */
Problem *courier_refusal(const struct courier *courier, struct arena *arena);
struct placement_receipt {
    struct envelope_id envelope_id; /* its time is the deadline */
    uint32_t position;
};
/* One order database's queue. What this points to must last as long as the courier. */
struct destination {
    const char *queue;
    const struct far_clock *clock;
    const struct backlog *backlog;
};
/* Queues a placement, and sends it again until it has a receipt or is overdue. It is not taken for lost while it may
 * merely be waiting in the backlog. */
struct placement_receipt courier_place(struct courier *courier, struct destination destination, const Item *item);
/* For when a replica has died, perhaps with placements in its hands: their back-off starts again. */
void courier_hasten_resends(struct courier *courier);

/* Hands over the notices that have come. They last until the next call. */
void courier_receive(struct courier *courier, void (*take)(const Notice *notice, void *context), void *context);
/* Sends what is due. Returns true if something is left to send in a millisecond. */
bool courier_send(struct courier *courier);
/* Whether any placement still lacks its receipt. */
bool courier_has_backlog(const struct courier *courier);
