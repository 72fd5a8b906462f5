#include "services/gateway/bus/shard_map.h"

#include "common/domain/problem.h"
#include "common/telemetry/metrics.h"

enum { SILENCE_MS = 2000 };
#define FORGOTTEN_AFTER MINUTES(10)

METRIC(up, INFRASTRUCTURE, "orderly_order_database_up",
       "1 while some order replica tells this gateway that it can read the database.", "database");
METRIC(shard_counts, INFRASTRUCTURE, "orderly_order_database_shards",
       "The shards that the order database serves, as this gateway last heard.", "database");
METRIC(unserved, INFRASTRUCTURE, "orderly_unserved_shards",
       "Shards that are frozen for a move, or whose order database is down or has not been heard of.");

void shard_map_update(struct shard_map *map, const Ownership *ownership, int64_t now) {
    map->retired |= ownership->retired_databases;
    if (ownership->database >= MAX_ORDER_DATABASES)
        return;
    struct heard_database *database = &map->databases[ownership->database];
    /* An older version was overtaken on its way. If nothing else comes any more, the database was restored. */
    if (ownership->version < database->version && shard_map_is_up(map, ownership->database, now))
        return;
    *database = (struct heard_database){ownership->shards, ownership->frozen, ownership->version, now, database->clock};
    clock_offset_observe(&database->clock, ownership->at);

    /* Two can seem to serve one shard, if the one that gave it up has not been heard since. The later word counts. */
    int64_t claimed_at[SHARD_COUNT] = {0};
    map->served = map->frozen = 0;
    for (size_t number = 0; number < MAX_ORDER_DATABASES; number++) {
        const struct heard_database *each = &map->databases[number];
        map->served |= each->shards;
        map->frozen |= each->frozen;
        for (unsigned shard = 0; each->shards && shard < SHARD_COUNT; shard++) {
            if (each->shards & SHARD_BIT(shard) && each->heard_at > claimed_at[shard]) {
                claimed_at[shard] = each->heard_at;
                map->homes[shard] = (uint8_t)number;
            }
        }
    }
}

const struct order_database *shard_map_home(const struct shard_map *map, unsigned shard) {
    return &order_databases[map->homes[shard]];
}

Problem *shard_map_refusal(const struct shard_map *map, struct arena *arena, unsigned shard, int64_t now) {
    const size_t home = map->homes[shard];
    /* Without the database's clock, no deadline can be promised. */
    if (map->served & SHARD_BIT(shard) && !shard_map_circuit_is_open(map, home, now) &&
        clock_offset_is_known(&map->databases[home].clock))
        return NULL;
    if (map->frozen & ~map->served & SHARD_BIT(shard))
        return problem_shard_moving(arena);
    return PROBLEM(arena, UNAVAILABLE,
                   "The gateway does not hear from this buyer's order database. Repeat the request with the same key.");
}

bool shard_map_is_whole(const struct shard_map *map) {
    return (map->served | map->frozen) == ALL_SHARDS;
}

bool shard_map_knows(const struct shard_map *map, size_t number, int64_t now) {
    const struct heard_database *database = &map->databases[number];
    return !(map->retired >> number & 1) &&
           (database->shards || database->frozen || (database->heard_at && now - database->heard_at < FORGOTTEN_AFTER));
}

bool shard_map_is_up(const struct shard_map *map, size_t number, int64_t now) {
    return map->databases[number].heard_at && now - map->databases[number].heard_at < SILENCE_MS;
}

bool shard_map_circuit_is_open(const struct shard_map *map, size_t number, int64_t now) {
    if (shard_map_is_up(map, number, now))
        return false;
    /* Half the silence, since databases that fall silent together were not last heard at the same moment. */
    for (size_t other = 0; other < MAX_ORDER_DATABASES; other++)
        if (shard_map_is_up(map, other, now + SILENCE_MS / 2))
            return true;
    return false;
}

void shard_map_measure(const struct shard_map *map, int64_t now) {
    uint64_t served = 0;
    for (size_t number = 0; number < MAX_ORDER_DATABASES; number++) {
        const struct heard_database *database = &map->databases[number];
        if (!database->heard_at)
            continue;
        const char *name = order_databases[number].name;
        const bool is_up = shard_map_is_up(map, number, now);
        served |= is_up ? database->shards : 0;
        metric_set(&up, metric_series(&up, name), is_up || map->retired >> number & 1);
        metric_set(&shard_counts, metric_series(&shard_counts, name), __builtin_popcountll(database->shards));
    }
    metric_set(&unserved, 0, __builtin_popcountll(~served));
}
