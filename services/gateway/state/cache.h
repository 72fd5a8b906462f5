/* The gateway's cache of orders and SKUs. Their owners announce each new version before they answer whoever
 * caused it, and every answer passes through here too, so a buyer never reads anything older than they were told.
 * Whenever an announcement may have been missed, everything is forgotten. */
#pragma once

#include "services/gateway/bus/client.h"
#include "services/gateway/rules/lru.h"

struct cache {
    struct lru orders, skus;
    uint64_t last_doubtful_call; /* answers up to this one may predate a missed announcement */
    GString *scratch;
};

void cache_init(struct cache *cache);
void cache_drop(struct cache *cache);
void cache_clear(struct cache *cache, uint64_t last_call_id);
void cache_take_notice(struct cache *cache, const Notice *notice);

/* A copy in the arena, or NULL. */
Order *cache_find_order(struct cache *cache, struct arena *arena, uint64_t id);

struct known_sku {
    Sku *sku;    /* NULL if it is not known */
    int64_t now; /* by inventory's clock, or a little behind it */
};
/* Asks inventory again for a SKU that is in use and will soon be forgotten. */
struct known_sku cache_find_sku(struct cache *cache, struct bus_client *bus_client, struct arena *arena,
                                const char *name);
