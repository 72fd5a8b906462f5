#include "common/domain/ids.h"
#include "services/order/admin/shards/topology.h"
#include "tools/orderly/commands.h"

static gboolean as_json;

static const GOptionEntry options[] = {
    {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON", NULL},
    {0},
};

static bool is_running(const struct move *move) {
    return move->source->has_mover || move->target->has_mover;
}

static const char *advice_for(const struct move *move) {
    if (is_running(move))
        return "Its mover is at work";
    if (move->is_aborting)
        return "Run `orderly shard move --abort` to finish aborting it";
    if (move->done >= STEP_SWITCH)
        return "Run `orderly shard move --resume`";
    if (move->done != STEP_FREEZE)
        return "Run `orderly shard move --resume`, or `--abort`";
    if (move->is_in_doubt && !move->target->was_read)
        return "Their buyers are paused. Bring the target back, then run `orderly shard move --resume`";
    return "Their buyers are paused. Run `orderly shard move --resume`, or `--abort`";
}

/* The databases are read one after the other, so a running move's shards may be seen on both sides, or on neither. */
static bool needs_no_attention(struct topology *topology, struct error *err) {
    uint64_t moving = 0;
    EACH (move, topology->moves) {
        if (!is_running(move))
            return error_set(err, "the move of %s has no mover. %s", move_describe(move), advice_for(move));
        moving |= move->shards;
    }
    return topology_check(topology, err) && topology_check_map(topology, moving, err);
}

static json_t *shards_as_json(uint64_t shards) {
    json_t *numbers = json_array();
    for (unsigned shard = 0; shard < SHARD_COUNT; shard++)
        if (shards >> shard & 1)
            json_array_append_new(numbers, json_integer(shard));
    return numbers;
}

static void print_topology_json(struct topology *topology) {
    json_t *databases = json_array(), *moves = json_array();
    for (const struct endpoint *endpoint = topology->endpoints; endpoint < topology->endpoints + MAX_ORDER_DATABASES;
         endpoint++) {
        if (!endpoint->database)
            continue;
        g_autofree char *failure = endpoint->was_read ? NULL : g_utf8_make_valid(endpoint->session.failure.message, -1);
        json_array_append_new(databases,
                              json_pack("{sI ss ss? so so sI sI}", "number", endpoint->database->number, "name",
                                        endpoint->database->name, "error", failure, "shards",
                                        shards_as_json(endpoint->shards), "frozen", shards_as_json(endpoint->frozen),
                                        "version", endpoint->version, "bytes", endpoint->bytes));
    }
    EACH (move, topology->moves)
        json_array_append_new(moves, json_pack("{so sI sI ss sb sb sI ss}", "shards", shards_as_json(move->shards),
                                               "from", move->source->database->number, "to",
                                               move->target->database->number, "step", move_step_names[move->done],
                                               "running", is_running(move), "aborting", move->is_aborting, "wal_bytes",
                                               move->source->wal_bytes, "advice", advice_for(move)));
    json_auto_t *all = json_pack("{so so so}", "databases", databases, "unserved",
                                 shards_as_json(map_unserved(&topology->map)), "moves", moves);
    print_json(all, JSON_INDENT(2));
}

static void print_table(struct topology *topology) {
    struct arena *arena = &topology->arena;
    printf("%-6s %-8s %9s %5s  %s\n", "NUMBER", "NAME", "SIZE", "COUNT", "SHARDS");
    for (const struct endpoint *endpoint = topology->endpoints; endpoint < topology->endpoints + MAX_ORDER_DATABASES;
         endpoint++) {
        if (!endpoint->database)
            continue;
        printf("%-6d %-8s ", (int)endpoint->database->number, endpoint->database->name);
        if (endpoint->was_read)
            printf("%6.0f MB %5u  %s%s%s\n", (double)endpoint->bytes / 1e6, shards_count(endpoint->shards),
                   shards_format(arena, endpoint->shards), endpoint->frozen ? "; frozen: " : "",
                   endpoint->frozen ? shards_format(arena, endpoint->frozen) : "");
        else
            printf("%9s %5s  %s\n", "?", "?", endpoint->session.failure.message);
    }
    EACH (move, topology->moves)
        printf("\nThe move of %s is %s `%s`, and keeps %.0f MB of WAL on %s.\n%s.\n", move_describe(move),
               move->is_aborting ? "being aborted after" : "past", move_step_names[move->done],
               (double)move->source->wal_bytes / 1e6, move->source->database->name, advice_for(move));
}

static bool run(G_GNUC_UNUSED const struct invocation *call, struct error *err) {
    SCOPED(topology) topology = {0};
    if (!topology_read(&topology, order_urls, NULL, err))
        return false;
    if (as_json)
        print_topology_json(&topology);
    else
        print_table(&topology);
    return needs_no_attention(&topology, err);
}

const struct command shard_list_command = {
    .name = "shard list",
    .summary = "Show each order database's shards, and any unfinished move",
    .options = options,
    .settings = {schema_url_settings},
    .run = run,
};
