#include "services/gateway/state/cache.h"

#include "common/base/clock.h"
#include "common/domain/ids.h"
#include "common/domain/routing.h"
#include "common/telemetry/metrics.h"

#include <string.h>

/* Together these bound, to a minute, the harm of a change that was never heard of, such as one made in psql. */
#define LIFETIME SECONDS(50)
#define OLDEST_CONFIRMING_CALL SECONDS(10)
enum { ORDER_BYTES = 24 << 20, SKU_BYTES = 8 << 20, PAGE_BYTES = 1 << 20, VERSION_OF_MISSING = 0 };

METRIC(order_hits, INFRASTRUCTURE, "orderly_order_cache_hits_total",
       "Buyers' reads of one order that the cache answered.");
METRIC(order_misses, INFRASTRUCTURE, "orderly_order_cache_misses_total",
       "Buyers' reads of one order that went to the order service.");
METRIC(drops, INFRASTRUCTURE, "orderly_cache_drops_total",
       "Times that the caches were emptied because an announcement may be lost.");

void cache_init(struct cache *cache, uint64_t *last_call_id) {
    *cache = (struct cache){.scratch = g_string_new(NULL)};
    cache->last_call_id = last_call_id;
    lru_init(&cache->orders, ORDER_BYTES, LIFETIME);
    lru_init(&cache->skus, SKU_BYTES, LIFETIME);
    lru_init(&cache->pages, PAGE_BYTES, LIFETIME);
}

void cache_drop(struct cache *cache) {
    lru_drop(&cache->orders);
    lru_drop(&cache->skus);
    lru_drop(&cache->pages);
    g_string_free(cache->scratch, TRUE);
}

void cache_clear(struct cache *cache) {
    metric_add(&drops, 0, cache->orders.used + cache->skus.used > 0);
    lru_clear(&cache->orders);
    lru_clear(&cache->skus);
    lru_clear(&cache->pages);
    cache->last_doubtful_call = *cache->last_call_id;
}

void cache_tick(struct cache *cache) {
    if (clock_monotonic() < cache->review_at)
        return;
    cache->last_doubtful_call = MAX(cache->last_doubtful_call, cache->last_call_at_review);
    cache->last_call_at_review = *cache->last_call_id;
    cache->review_at = clock_monotonic() + OLDEST_CONFIRMING_CALL / 2;
}

static bytes pack(struct cache *cache, const void *message) {
    pb_append(g_string_truncate(cache->scratch, 0), message);
    return BYTES(cache->scratch->str, cache->scratch->len);
}

static void note_order(struct cache *cache, const Answer *answer, const Order *order, int64_t now) {
    struct lru_entry *entry = lru_put(&cache->orders, order->id, order->version,
                                      order->accepted_at ? pack(cache, order) : BYTES(NULL, 0), now);
    if (answer->call_id > cache->last_doubtful_call)
        lru_confirm(entry, now);
}

static struct lru_entry *put_sku(struct cache *cache, uint64_t id, int64_t version, bytes packed, int64_t at) {
    clock_offset_observe(&cache->inventory_clock, at);
    return lru_put(&cache->skus, id, version, packed, clock_monotonic());
}

static void note_sku(struct cache *cache, const Answer *answer, const Sku *sku) {
    struct lru_entry *entry = put_sku(cache, sku_id(sku->sku), sku->version, pack(cache, sku), answer->read_at);
    if (answer->call_id > cache->last_doubtful_call)
        lru_confirm(entry, clock_monotonic());
}

static void note_skus_read(struct cache *cache, const Answer *answer) {
    if (answer->body_case == ANSWER__BODY_SKU)
        note_sku(cache, answer, answer->sku);
    else if (answer->body_case == ANSWER__BODY_SKU_LIST)
        EACH_IN (sku, answer->sku_list, data)
            note_sku(cache, answer, sku);
    EACH_IN (name, answer, missing_skus) {
        Sku missing = SKU__INIT;
        missing.sku = name;
        missing.version = VERSION_OF_MISSING;
        note_sku(cache, answer, &missing);
    }
}

static void take_announcement(struct cache *cache, const Announcement *news, int64_t now) {
    if (news->kind == ANNOUNCEMENT__KIND__ORDER)
        lru_put(&cache->orders, news->id, news->version, news->packed, now);
    if (news->kind != ANNOUNCEMENT__KIND__SKU)
        return;
    put_sku(cache, news->id, news->version, news->packed, news->at);
    if (news->version == 1) {
        lru_clear(&cache->pages);
        cache->last_call_before_new_sku = *cache->last_call_id;
    }
}

void cache_take_notice(struct cache *cache, const Notice *notice) {
    const int64_t now = clock_monotonic();
    EACH_IN (announcement, notice, announcements)
        take_announcement(cache, announcement, now);
    EACH_IN (answer, notice, answers) {
        if (answer->read_at)
            note_skus_read(cache, answer);
        else if (answer->body_case == ANSWER__BODY_ORDER)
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

int64_t cache_inventory_time(const struct cache *cache) {
    return clock_offset_now(&cache->inventory_clock);
}

struct known_sku cache_find_sku(struct cache *cache, struct bus_client *bus_client, struct arena *arena,
                                const char *name) {
    const int64_t now = clock_monotonic();
    struct lru_entry *entry = lru_get(&cache->skus, sku_id(name), now);
    Sku *sku = entry ? PB_UNPACK(arena, Sku, BYTES(entry->data, entry->size)) : NULL;
    if (!sku || strcmp(sku->sku, name) != 0)
        return (struct known_sku){0};

    if (now - entry->confirmed_at > LIFETIME / 2 && !entry->is_refreshing) {
        entry->is_refreshing = true;
        const GetSku *message = PB_NEW(arena, GetSku, .sku = name);
        bus_client_call(bus_client, address_of(message, NULL),
                        pb_choose(PB_NEW(arena, Item, .call_id = ++*cache->last_call_id), message));
    }
    return (struct known_sku){true, entry->version == VERSION_OF_MISSING ? NULL : sku, cache_inventory_time(cache)};
}

static uint64_t page_id(const ListSkus *asked) {
    const int64_t bounds[] = {asked->before, asked->limit};
    return digest_prefix(digest_of(bounds, sizeof bounds));
}

void cache_put_page(struct cache *cache, const ListSkus *asked, const Answer *answer) {
    if (answer->call_id <= MAX(cache->last_doubtful_call, cache->last_call_before_new_sku))
        return;
    SCOPED(arena) arena = {0};
    SkuList *names = PB_NEW(&arena, SkuList, .next_cursor = answer->sku_list->next_cursor);
    EACH_IN (sku, answer->sku_list, data)
        PB_ADD(&arena, names, data, PB_NEW(&arena, Sku, .sku = sku->sku));
    /* Wrapped, since an empty list packs to no bytes. */
    const bytes packed = pack(cache, pb_choose(PB_NEW(&arena, Answer), names));
    lru_confirm(lru_put(&cache->pages, page_id(asked), 0, packed, clock_monotonic()), clock_monotonic());
}

SkuList *cache_find_page(struct cache *cache, struct arena *arena, const ListSkus *asked) {
    const struct lru_entry *entry = lru_get(&cache->pages, page_id(asked), clock_monotonic());
    return entry ? PB_UNPACK(arena, Answer, BYTES(entry->data, entry->size))->sku_list : NULL;
}
