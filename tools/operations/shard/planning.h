/* Which shards go where. A set of shards has one bit for each, as in the table `ownership`. */
#pragma once

#include "common/base/arena.h"
#include "common/domain/addresses.h"

struct shard_map {
    bool has_database[MAX_ORDER_DATABASES];
    uint64_t served[MAX_ORDER_DATABASES];
};

struct transfer {
    uint64_t shards;
    unsigned from, to;
};

typedef LIST(struct transfer) transfer_list;

/* Written as "0-7,12". */
MUST_CHECK bool shards_parse(const char *text, uint64_t *shards, struct error *err);
const char *shards_format(struct arena *arena, uint64_t shards);
/* As a statement's parameter. */
const char *shards_as_bigint(struct arena *arena, uint64_t shards);
unsigned shards_count(uint64_t shards);

uint64_t map_unserved(const struct shard_map *map);
uint64_t map_served_twice(const struct shard_map *map);

/* Both need a map in which each shard is served once. */
transfer_list transfers_to(struct arena *arena, const struct shard_map *map, uint64_t shards, unsigned to);
/* Moves as few shards as leaves no database with two more than another. */
transfer_list transfers_to_balance(struct arena *arena, const struct shard_map *map);
