/* Versioned values by id, within a budget of bytes. The least recently used go first. */
#pragma once

#include "common/base/bytes.h"

#include <glib.h>

struct lru_entry {
    uint64_t id;
    int64_t version;
    int64_t stored_at;
    int64_t confirmed_at; /* 0 until lru_confirm */
    bool is_refreshing;
    GList by_use;
    size_t size; /* 0 if only the version is known */
    uint8_t data[];
};

struct lru {
    size_t budget, used;
    int64_t lifetime;
    GHashTable *by_id;
    GQueue by_use;
};

void lru_init(struct lru *lru, size_t budget, int64_t lifetime);
void lru_drop(struct lru *lru);
void lru_clear(struct lru *lru);

/* Copies the value, unless a newer version was stored within its lifetime. An empty value says only that this version
 * exists, which keeps older ones out. Returns the entry, whichever version it has. */
struct lru_entry *lru_put(struct lru *lru, uint64_t id, int64_t version, bytes value, int64_t now);
/* Says that no newer version is missing. That also holds for those that replace it. */
void lru_confirm(struct lru_entry *entry, int64_t now);
/* NULL unless a value was stored and confirmed within the lifetime. It lasts until the next change of the cache. */
struct lru_entry *lru_get(struct lru *lru, uint64_t id, int64_t now);
