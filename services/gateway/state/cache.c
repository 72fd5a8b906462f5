#include "services/gateway/memory/memory.h"

#include "common/domain/addresses.h"
#include "common/domain/ids.h"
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

void memory_init(struct memory *memory) {
    *memory = (struct memory){.scratch = g_string_new(NULL)};
    cache_init(&memory->orders, ORDER_BYTES, LIFETIME);
    cache_init(&memory->skus, SKU_BYTES, LIFETIME);
}

void memory_drop(struct memory *memory) {
    cache_drop(&memory->orders);
    cache_drop(&memory->skus);
    g_string_free(memory->scratch, TRUE);
}

void memory_forget(struct memory *memory, uint64_t last_call_id) {
    metric_add(&drops, 0, memory->orders.used + memory->skus.used > 0);
    cache_clear(&memory->orders);
    cache_clear(&memory->skus);
    memory->last_doubtful_call = last_call_id;
}

static void note_order(struct memory *memory, const Answer *answer, const Order *order, int64_t now) {
    g_string_truncate(memory->scratch, 0);
    if (answer->call_id > memory->last_doubtful_call && order->accepted_at)
        pb_append(memory->scratch, order);
    cache_put(&memory->orders, order->id, order->version, BYTES(memory->scratch->str, memory->scratch->len), now);
}

void memory_take_notice(struct memory *memory, const Notice *notice) {
    const int64_t now = clock_monotonic();
    EACH_IN (news, notice, announcements) {
        if (news->kind != ANNOUNCEMENT__KIND__SKU && news->kind != ANNOUNCEMENT__KIND__ORDER)
            continue;
        struct cache *cache = news->kind == ANNOUNCEMENT__KIND__SKU ? &memory->skus : &memory->orders;
        struct cache_entry *entry = cache_put(cache, news->id, news->version, news->packed, now);
        if (entry)
            entry->origin_time = news->at;
    }
    EACH_IN (answer, notice, answers) {
        if (answer->body_case == ANSWER__BODY_ORDER)
            note_order(memory, answer, answer->order, now);
        else if (answer->body_case == ANSWER__BODY_HISTORY)
            cache_put(&memory->orders, answer->history->order_id, answer->history->version, BYTES(NULL, 0), now);
        else if (answer->body_case == ANSWER__BODY_ORDER_LIST)
            EACH_IN (order, answer->order_list, data)
                note_order(memory, answer, order, now);
    }
}

Order *memory_find_order(struct memory *memory, struct arena *arena, uint64_t id) {
    const struct cache_entry *entry = cache_get(&memory->orders, id, clock_monotonic());
    metric_add(entry ? &order_hits : &order_misses, 0, 1);
    return entry ? PB_UNPACK(arena, Order, BYTES(entry->data, entry->size)) : NULL;
}

struct known_sku memory_find_sku(struct memory *memory, struct courier *courier, struct arena *arena,
                                 const char *name) {
    const int64_t now = clock_monotonic();
    struct cache_entry *entry = cache_get(&memory->skus, sku_id(name), now);
    Sku *sku = entry ? PB_UNPACK(arena, Sku, BYTES(entry->data, entry->size)) : NULL;
    if (!sku || strcmp(sku->sku, name) != 0)
        return (struct known_sku){0};
    if (now - entry->stored_at > LIFETIME / 2 && !entry->is_refreshing) {
        entry->is_refreshing = true; /* inventory announces what it reads */
        courier_call(courier, INVENTORY_READS, pb_choose(PB_NEW(arena, Item), PB_NEW(arena, GetSku, .sku = name)));
    }
    return (struct known_sku){sku, entry->origin_time + (now - entry->stored_at)};
}
