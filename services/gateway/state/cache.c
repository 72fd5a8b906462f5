#include "services/gateway/state/cache.h"

#include "common/domain/ids.h"
#include "common/domain/routing.h"
#include "common/telemetry/metrics.h"

#include <string.h>

/* The lifetime only bounds the harm of a change that nobody announced, such as one made in psql. */
#define LIFETIME MINUTES(1)
enum { ORDER_BYTES = 24 << 20, SKU_BYTES = 8 << 20 };

METRIC(order_hits, INFRASTRUCTURE, "orderly_order_cache_hits_total",
       "Buyers' reads of one order that the cache answered.");
METRIC(order_misses, INFRASTRUCTURE, "orderly_order_cache_misses_total",
       "Buyers' reads of one order that went to the order service.");
METRIC(drops, INFRASTRUCTURE, "orderly_cache_drops_total",
       "Times that the caches were emptied because an announcement may be lost.");

void cache_init(struct cache *cache) {
    *cache = (struct cache){.scratch = g_string_new(NULL)};
    lru_init(&cache->orders, ORDER_BYTES, LIFETIME);
    lru_init(&cache->skus, SKU_BYTES, LIFETIME);
}

void cache_drop(struct cache *cache) {
    lru_drop(&cache->orders);
    lru_drop(&cache->skus);
    g_string_free(cache->scratch, TRUE);
}

void cache_clear(struct cache *cache, uint64_t last_call_id) {
    metric_add(&drops, 0, cache->orders.used + cache->skus.used > 0);
    lru_clear(&cache->orders);
    lru_clear(&cache->skus);
    cache->last_doubtful_call = last_call_id;
}

static void note_order(struct cache *cache, const Answer *answer, const Order *order, int64_t now) {
    g_string_truncate(cache->scratch, 0);
    if (answer->call_id > cache->last_doubtful_call && order->accepted_at)
        pb_append(cache->scratch, order);
    lru_put(&cache->orders, order->id, order->version, BYTES(cache->scratch->str, cache->scratch->len), now);
}

void cache_take_notice(struct cache *cache, const Notice *notice) {
    const int64_t now = clock_monotonic();
    EACH_IN (invalidation, notice, announcements) {
        if (invalidation->kind != ANNOUNCEMENT__KIND__SKU && invalidation->kind != ANNOUNCEMENT__KIND__ORDER)
            continue;
        struct lru *lru = invalidation->kind == ANNOUNCEMENT__KIND__SKU ? &cache->skus : &cache->orders;
        struct lru_entry *entry = lru_put(lru, invalidation->id, invalidation->version, invalidation->packed, now);
        if (entry)
            entry->origin_time = invalidation->at;
    }
    EACH_IN (answer, notice, answers) {
        if (answer->body_case == ANSWER__BODY_ORDER)
            note_order(cache, answer, answer->order, now);
        else if (answer->body_case == ANSWER__BODY_HISTORY)
            lru_put(&cache->orders, answer->history->order_id, answer->history->version, BYTES(NULL, 0), now);
        else if (answer->body_case == ANSWER__BODY_ORDER_LIST)
            EACH_IN (order, answer->order_list, data)
                note_order(cache, answer, order, now);
    }
}

Order *cache_find_order(struct cache *cache, struct arena *arena, uint64_t id) {
    const struct lru_entry *entry = lru_get(&cache->orders, id, clock_monotonic());
    metric_add(entry ? &order_hits : &order_misses, 0, 1);
    return entry ? PB_UNPACK(arena, Order, BYTES(entry->data, entry->size)) : NULL;
}

struct known_sku cache_find_sku(struct cache *cache, struct bus_client *bus_client, struct arena *arena,
                                const char *name) {
    const int64_t now = clock_monotonic();
    struct lru_entry *entry = lru_get(&cache->skus, sku_id(name), now);
    Sku *sku = entry ? PB_UNPACK(arena, Sku, BYTES(entry->data, entry->size)) : NULL;
    if (!sku || strcmp(sku->sku, name) != 0)
        return (struct known_sku){0};
    if (now - entry->stored_at > LIFETIME / 2 && !entry->is_refreshing) {
        entry->is_refreshing = true; /* inventory announces what it reads */
        const GetSku *message = PB_NEW(arena, GetSku, .sku = name);
        bus_client_call(bus_client, address_of(message, NULL), pb_choose(PB_NEW(arena, Item), message));
    }
    return (struct known_sku){sku, entry->origin_time + (now - entry->stored_at)};
}
