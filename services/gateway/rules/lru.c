#include "services/gateway/memory/cache.h"

#include "common/base/arena.h"

#include <string.h>

enum { TABLE_BYTES_PER_ENTRY = 64 }; /* with malloc's own share */

static size_t cost_of(size_t size) {
    return sizeof(struct cache_entry) + size + TABLE_BYTES_PER_ENTRY;
}

void cache_init(struct cache *cache, size_t budget, int64_t lifetime) {
    *cache = (struct cache){
        .budget = budget, .lifetime = lifetime, .by_id = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
}

void cache_drop(struct cache *cache) {
    g_hash_table_unref(cache->by_id);
}

void cache_clear(struct cache *cache) {
    g_hash_table_remove_all(cache->by_id);
    g_queue_init(&cache->by_use);
    cache->used = 0;
}

static void evict(struct cache *cache, struct cache_entry *entry) {
    cache->used -= cost_of(entry->size);
    g_queue_unlink(&cache->by_use, &entry->by_use);
    g_hash_table_remove(cache->by_id, ID_KEY(entry->id));
}

struct cache_entry *cache_put(struct cache *cache, uint64_t id, int64_t version, bytes value, int64_t now) {
    struct cache_entry *entry = g_hash_table_lookup(cache->by_id, ID_KEY(id));
    if (entry && (entry->version > version || (entry->version == version && value.len == 0)))
        return NULL;
    if (entry)
        evict(cache, entry);
    while (cache->by_use.tail && cache->used + cost_of(value.len) > cache->budget)
        evict(cache, cache->by_use.tail->data);
    entry = g_malloc(sizeof *entry + value.len);
    *entry = (struct cache_entry){id, version, now, .by_use.data = entry, .size = value.len};
    if (value.len)
        memcpy(entry->data, value.data, value.len);
    cache->used += cost_of(value.len);
    g_queue_push_head_link(&cache->by_use, &entry->by_use);
    g_hash_table_insert(cache->by_id, ID_KEY(id), entry);
    return entry;
}

struct cache_entry *cache_get(struct cache *cache, uint64_t id, int64_t now) {
    struct cache_entry *entry = g_hash_table_lookup(cache->by_id, ID_KEY(id));
    if (!entry || entry->size == 0 || now - entry->stored_at >= cache->lifetime)
        return NULL;
    g_queue_unlink(&cache->by_use, &entry->by_use);
    g_queue_push_head_link(&cache->by_use, &entry->by_use);
    return entry;
}
