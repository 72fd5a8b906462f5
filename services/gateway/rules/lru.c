#include "services/gateway/rules/lru.h"

#include "common/base/arena.h"

#include <string.h>

enum { TABLE_BYTES_PER_ENTRY = 64 }; /* with malloc's own share */

static size_t cost_of(size_t size) {
    return sizeof(struct lru_entry) + size + TABLE_BYTES_PER_ENTRY;
}

void lru_init(struct lru *lru, size_t budget, int64_t lifetime) {
    *lru =
        (struct lru){.budget = budget, .lifetime = lifetime, .by_id = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
}

void lru_drop(struct lru *lru) {
    g_hash_table_unref(lru->by_id);
}

void lru_clear(struct lru *lru) {
    g_hash_table_remove_all(lru->by_id);
    g_queue_init(&lru->by_use);
    lru->used = 0;
}

static void evict(struct lru *lru, struct lru_entry *entry) {
    lru->used -= cost_of(entry->size);
    g_queue_unlink(&lru->by_use, &entry->by_use);
    g_hash_table_remove(lru->by_id, ID_KEY(entry->id));
}

struct lru_entry *lru_put(struct lru *lru, uint64_t id, int64_t version, bytes value, int64_t now) {
    struct lru_entry *entry = g_hash_table_lookup(lru->by_id, ID_KEY(id));
    const bool is_alive = entry && now - entry->stored_at < lru->lifetime;
    if (is_alive && (entry->version > version || (entry->version == version && value.len == 0)))
        return entry;
    const int64_t confirmed_at = is_alive ? entry->confirmed_at : 0;
    const bool is_refreshing = is_alive && entry->is_refreshing;
    if (entry)
        evict(lru, entry);
    while (lru->by_use.tail && lru->used + cost_of(value.len) > lru->budget)
        evict(lru, lru->by_use.tail->data);
    entry = g_malloc(sizeof *entry + value.len);
    *entry = (struct lru_entry){
        id, version, now, confirmed_at, .is_refreshing = is_refreshing, .by_use.data = entry, .size = value.len};
    if (value.len)
        memcpy(entry->data, value.data, value.len);
    lru->used += cost_of(value.len);
    g_queue_push_head_link(&lru->by_use, &entry->by_use);
    g_hash_table_insert(lru->by_id, ID_KEY(id), entry);
    return entry;
}

void lru_confirm(struct lru_entry *entry, int64_t now) {
    entry->confirmed_at = now;
    entry->is_refreshing = false;
}

struct lru_entry *lru_get(struct lru *lru, uint64_t id, int64_t now) {
    struct lru_entry *entry = g_hash_table_lookup(lru->by_id, ID_KEY(id));
    if (!entry || entry->size == 0 || !entry->confirmed_at ||
        now - MIN(entry->stored_at, entry->confirmed_at) >= lru->lifetime)
        return NULL;
    g_queue_unlink(&lru->by_use, &entry->by_use);
    g_queue_push_head_link(&lru->by_use, &entry->by_use);
    return entry;
}
