/* Which order database serves each shard, as far as this gateway has heard. It may be out of date without harm, since
 * a database turns away what is not its own. Times are monotonic. Starts as {0}. */
#pragma once

#include "common/domain/addresses.h"
#include "common/domain/ids.h"
#include "common/domain/messages.h"
#include "services/gateway/rules/clock_offset.h"

struct shard_map {
    uint32_t retired; /* a bit for each database */
    struct heard_database {
        uint64_t shards, frozen;
        int64_t version;
        int64_t heard_at; /* 0 for never */
        struct clock_offset clock;
    } databases[MAX_ORDER_DATABASES];
    uint64_t served, frozen; /* by any of them */
    uint8_t homes[SHARD_COUNT];
};

void shard_map_update(struct shard_map *map, const Ownership *ownership, int64_t now);

/* Where to ask. For a shard that nobody is known to serve, the database that was last known to. */
const struct order_database *shard_map_home(const struct shard_map *map, unsigned shard);
/* Why no order can be placed in the shard now, or NULL. */
Problem *shard_map_refusal(const struct shard_map *map, struct arena *arena, unsigned shard, int64_t now);
/* Whether every shard is known to be served or frozen somewhere. */
bool shard_map_is_whole(const struct shard_map *map);

/* Whether the database has been heard of. One without shards is forgotten after a long silence. */
bool shard_map_knows(const struct shard_map *map, size_t number, int64_t now);
bool shard_map_is_up(const struct shard_map *map, size_t number, int64_t now);
/* Whether it is down while another is up. Requests for it are then refused at once, so that they take up no room that
 * the other's buyers need. When all are silent there is nobody to protect, and waiting bridges a restart. */
bool shard_map_circuit_is_open(const struct shard_map *map, size_t number, int64_t now);

void shard_map_measure(const struct shard_map *map, int64_t now);
