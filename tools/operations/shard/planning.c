#include "tools/operations/shard/planning.h"

#include "common/domain/ids.h"

#include <string.h>

static bool parse_run(char *text, uint64_t *shards) {
    char *dash = strchr(text, '-');
    if (dash)
        *dash = '\0';
    guint64 first = 0, last = 0;
    if (!g_ascii_string_to_unsigned(text, 10, 0, SHARD_COUNT - 1, &first, NULL) ||
        !g_ascii_string_to_unsigned(dash ? dash + 1 : text, 10, first, SHARD_COUNT - 1, &last, NULL))
        return false;
    for (guint64 shard = first; shard <= last; shard++)
        *shards |= UINT64_C(1) << shard;
    return true;
}

bool shards_parse(const char *text, uint64_t *shards, struct error *err) {
    g_auto(GStrv) runs = g_strsplit(text, ",", -1);
    bool is_valid = *runs != NULL;
    *shards = 0;
    for (char **run = runs; is_valid && *run; run++)
        is_valid = parse_run(*run, shards);
    return is_valid ||
           error_set(err, "--shards is \"%s\", but must name shards from 0 to %d, as in 0-7,12", text, SHARD_COUNT - 1);
}

transfer_list transfers_to(struct arena *arena, const struct shard_map *map, uint64_t shards, unsigned to) {
    transfer_list transfers = {0};
    for (unsigned from = 0; from < MAX_ORDER_DATABASES; from++)
        if (from != to && (map->served[from] & shards))
            LIST_ADD(arena, transfers, (struct transfer){map->served[from] & shards, from, to});
    return transfers;
}

/* How many shards it has more than its share. Where 64 does not divide evenly, the odd ones go first to databases that
 * have one to spare, and then by number, so that no move changes the plan for the next. */
static int surplus_of(const struct shard_map *map, unsigned number) {
    unsigned databases = 1, ahead = 0;
    for (unsigned other = 0; other < MAX_ORDER_DATABASES; other++)
        databases += other != number && map->has_database[other];
    const unsigned share = SHARD_COUNT / databases, own = shards_count(map->served[number]);
    for (unsigned other = 0; other < MAX_ORDER_DATABASES; other++) {
        const bool has_spare = shards_count(map->served[other]) > share;
        ahead += map->has_database[other] && (has_spare == (own > share) ? other < number : has_spare);
    }
    return (int)own - (int)(share + (ahead < SHARD_COUNT % databases));
}

static uint64_t highest_shards(uint64_t shards, int count) {
    while ((int)shards_count(shards) > count)
        shards &= shards - 1;
    return shards;
}

transfer_list transfers_to_balance(struct arena *arena, const struct shard_map *map) {
    int surplus[MAX_ORDER_DATABASES];
    for (unsigned number = 0; number < MAX_ORDER_DATABASES; number++)
        surplus[number] = map->has_database[number] ? surplus_of(map, number) : 0;
    transfer_list transfers = {0};
    for (unsigned from = 0; from < MAX_ORDER_DATABASES; from++) {
        uint64_t left = map->served[from];
        for (unsigned to = MAX_ORDER_DATABASES; to-- > 0;) {
            const int count = MIN(surplus[from], -surplus[to]);
            if (count <= 0)
                continue;
            const uint64_t shards = highest_shards(left, count);
            LIST_ADD(arena, transfers, (struct transfer){shards, from, to});
            left &= ~shards;
            surplus[from] -= count;
            surplus[to] += count;
        }
    }
    return transfers;
}
