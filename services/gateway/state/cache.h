/* What the gateway remembers of orders and SKUs. Their owners announce each new version before they answer whoever
 * caused it, and every answer passes through here too, so a buyer never reads anything older than they were told.
 * Whenever an announcement may have been missed, everything is forgotten. */
#pragma once

#include "services/gateway/bus/courier.h"
#include "services/gateway/memory/cache.h"

struct memory {
    struct cache orders, skus;
    uint64_t last_doubtful_call; /* answers up to this one may predate a missed announcement */
    GString *scratch;
};

void memory_init(struct memory *memory);
void memory_drop(struct memory *memory);
void memory_forget(struct memory *memory, uint64_t last_call_id);
void memory_take_notice(struct memory *memory, const Notice *notice);

/* A copy in the arena, or NULL. */
Order *memory_find_order(struct memory *memory, struct arena *arena, uint64_t id);

struct known_sku {
    Sku *sku;    /* NULL if it is not known */
    int64_t now; /* by inventory's clock, or a little behind it */
};
/* Asks inventory again for a SKU that is in use and will soon be forgotten. */
struct known_sku memory_find_sku(struct memory *memory, struct courier *courier, struct arena *arena, const char *name);
