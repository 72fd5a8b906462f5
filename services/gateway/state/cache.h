/* The gateway's cache of orders and SKUs. Their owners announce each new version before they answer whoever
 * caused it, and every answer passes through here too, so a buyer never reads anything older than they were told.
 * Whenever an announcement may have been missed, everything is forgotten. An announcement can also be late, so an entry
 * is used only once the answer to a call that was made since then has confirmed it. */
#pragma once

#include "common/domain/messages.h"
#include "services/gateway/bus/client.h"
#include "services/gateway/rules/clock_offset.h"
#include "services/gateway/rules/lru.h"

struct cache {
    struct lru orders, skus;
    struct lru pages;       /* of the list of all SKUs: only their names */
    uint64_t *last_call_id; /* the gateway's */
    /* Answers up to these calls confirm nothing. */
    uint64_t last_doubtful_call, last_call_before_new_sku;
    uint64_t last_call_at_review;
    int64_t review_at;
    struct clock_offset inventory_clock;
    GString *scratch;
};

void cache_init(struct cache *cache, uint64_t *last_call_id);
void cache_drop(struct cache *cache);
void cache_clear(struct cache *cache);
void cache_tick(struct cache *cache);
void cache_take_notice(struct cache *cache, const Notice *notice);

/* A copy in the arena, or NULL. */
Order *cache_find_order(struct cache *cache, struct arena *arena, uint64_t id);

/* A little behind its clock. */
int64_t cache_inventory_time(const struct cache *cache);

struct known_sku {
    bool is_known;
    Sku *sku;    /* NULL if it does not exist, or is not known */
    int64_t now; /* by inventory's clock, or a little behind it */
};
/* Asks inventory again for a SKU that is in use and will soon be forgotten. */
struct known_sku cache_find_sku(struct cache *cache, struct bus_client *bus_client, struct arena *arena,
                                const char *name);

/* For a ListSkus that names none. Of the page's SKUs only the names are kept. */
void cache_put_page(struct cache *cache, const ListSkus *asked, const Answer *answer);
SkuList *cache_find_page(struct cache *cache, struct arena *arena, const ListSkus *asked);
