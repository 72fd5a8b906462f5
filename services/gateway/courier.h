/* The gateway's side of the bus. Items are gathered into envelopes, which leave once per turn of the event loop.
 * Only the loop's thread may use a courier. */
#pragma once

#include "common/bus.h"
#include "common/envelope.h"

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

/* Why a placement cannot be queued now, or NULL. */
Problem *courier_refusal(const struct courier *courier, struct arena *arena);
/* Queues a placement, and sends it again until it has a receipt or is overdue. The id's time is its deadline. */
struct placement_receipt {
    struct envelope_id envelope_id;
    uint32_t position;
};
struct placement_receipt courier_place(struct courier *courier, const char *queue, const Item *item);

/* Hands over the notices that have come. They last until the next call. */
void courier_receive(struct courier *courier, void (*take)(const Notice *notice, void *context), void *context);
/* Sends what is due. A placement is not taken for lost while it may merely be in a queue of `expected_wait`.
 * Returns true if something is left to send in a millisecond. */
bool courier_send(struct courier *courier, int64_t expected_wait);
/* Whether any placement still lacks its receipt. */
bool courier_has_backlog(const struct courier *courier);
