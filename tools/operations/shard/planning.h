/* Which shards go where. */
#pragma once

#include "services/order/admin/admin.h"

struct transfer {
    uint64_t shards;
    unsigned from, to;
};

typedef LIST(struct transfer) transfer_list;

/* Written as "0-7,12". */
MUST_CHECK bool shards_parse(const char *text, uint64_t *shards, struct error *err);

/* Both need a map in which each shard is served once. */
transfer_list transfers_to(struct arena *arena, const struct shard_map *map, uint64_t shards, unsigned to);
/* Moves as few shards as leaves no database with two more than another. */
transfer_list transfers_to_balance(struct arena *arena, const struct shard_map *map);
