/* `orderly shard move` and `orderly shard rebalance`. */
#include "tools/operations/shard/move.h"
#include "tools/orderly/commands.h"

static struct {
    char *shards, *to, *until;
    gboolean is_dry_run, resumes, aborts;
} chosen;

static const GOptionEntry options[] = {
    {"shards", 0, 0, G_OPTION_ARG_STRING, &chosen.shards, "The shards to move, such as 0-7,12", "LIST"},
    {"to", 0, 0, G_OPTION_ARG_STRING, &chosen.to, "The number of the order database to move them to", "N"},
    {"resume", 0, 0, G_OPTION_ARG_NONE, &chosen.resumes, "Go on with the unfinished move", NULL},
    {"abort", 0, 0, G_OPTION_ARG_NONE, &chosen.aborts, "Undo the unfinished move, unless it has switched", NULL},
    {"dry-run", 0, 0, G_OPTION_ARG_NONE, &chosen.is_dry_run, "Check the servers and say what would move", NULL},
    {"until", 0, 0, G_OPTION_ARG_STRING, &chosen.until,
     "Stop after prepare, copy, verify, freeze, switch, release or unsubscribe", "STEP"},
    {0},
};
enum { FIRST_REBALANCE_OPTION = 4 };

static struct {
    uint64_t shards; /* none asks for balance */
    unsigned to;
    enum move_step until;
} goal;

static bool read_until(G_GNUC_UNUSED const struct invocation *call, struct error *err) {
    goal.until = chosen.until ? move_step_named(chosen.until) : STEP_CLEAN;
    return (goal.until > STEP_PLAN && goal.until < STEP_COUNT) ||
           error_set(err, "--until is \"%s\", which is no step of a move. See --help", chosen.until);
}

static bool plan(struct topology *topology, transfer_list *transfers, struct error *err) {
    if (!topology_take_charge(topology, err))
        return false;
    if (topology->moves.count)
        return error_set(err, "the move of %s is unfinished. See `orderly shard list`",
                         move_describe(topology->moves.at));
    if (!topology_check(topology, err))
        return false;
    if (goal.shards && !topology->map.has_database[goal.to])
        return error_set(err, "there is no order database %u: %s is not set", goal.to,
                         order_databases[goal.to].url_setting);
    if (!topology_check_map(topology, 0, err))
        return false;
    *transfers = goal.shards ? transfers_to(&topology->arena, &topology->map, goal.shards, goal.to)
                             : transfers_to_balance(&topology->arena, &topology->map);
    return true;
}

/* Checks every move that is still needed, and records the first. `begun` has no shards if none was recorded. */
static bool begin_next(bool is_first, struct transfer *begun, bool *has_more, struct error *err) {
    SCOPED(topology) topology = {0};
    transfer_list transfers = {0};
    if (!plan(&topology, &transfers, err))
        return false;
    EACH (transfer, transfers) {
        struct move move = move_new(&topology, transfer);
        if (!move_check_servers(&move, err))
            return error_wrap(err, "cannot move %s", move_describe(&move));
        if (chosen.is_dry_run)
            printf("Would move %s: about %.0f MB.\n", move_describe(&move),
                   (double)move.source->bytes / 1e6 * shards_count(move.shards) / shards_count(move.source->shards));
    }
    if (transfers.count == 0 && is_first)
        puts("Nothing needs to move.");
    if (transfers.count == 0 || chosen.is_dry_run)
        return true;
    *begun = transfers.at[0];
    *has_more = transfers.count > 1;
    struct move first = move_new(&topology, begun);
    return move_begin(&first, err);
}

/* Each move leaves fewer shards out of place, so this ends. */
static bool reach_goal(struct error *err) {
    for (bool is_first = true;; is_first = false) {
        struct transfer begun = {0};
        bool has_more = false;
        if (!begin_next(is_first, &begun, &has_more, err) || (begun.shards && !move_resume(&begun, goal.until, err)))
            return false;
        if (!has_more || goal.until != STEP_CLEAN)
            return true;
    }
}

static bool read_move(const struct invocation *call, struct error *err) {
    const bool is_new = chosen.shards || chosen.to || chosen.is_dry_run;
    if (is_new + chosen.resumes + chosen.aborts != 1 || (is_new && !(chosen.shards && chosen.to)) ||
        (chosen.aborts && chosen.until))
        return error_set(err, "give --shards and --to, or --resume, or --abort alone");
    if (!read_until(call, err))
        return false;
    if (!is_new)
        return true;
    guint64 to = 0;
    if (!g_ascii_string_to_unsigned(chosen.to, 10, 0, MAX_ORDER_DATABASES - 1, &to, NULL))
        return error_set(err, "--to is \"%s\", but must be a database's number, from 0 to %d", chosen.to,
                         MAX_ORDER_DATABASES - 1);
    goal.to = (unsigned)to;
    return shards_parse(chosen.shards, &goal.shards, err);
}

static bool run_move(G_GNUC_UNUSED const struct invocation *call, struct error *err) {
    if (chosen.aborts)
        return move_abort(err);
    return chosen.resumes ? move_resume(NULL, goal.until, err) : reach_goal(err);
}

static bool run_rebalance(G_GNUC_UNUSED const struct invocation *call, struct error *err) {
    return reach_goal(err);
}

const struct command shard_move_command = {
    .name = "shard move",
    .summary = "Move shards to another order database while they serve, or resume or abort a move",
    .options = options,
    .settings = {schema_url_settings, admin_url_settings, replication_settings},
    .read_options = read_move,
    .run = run_move,
};

const struct command shard_rebalance_command = {
    .name = "shard rebalance",
    .summary = "Move shards until the order databases have equal shares",
    .options = options + FIRST_REBALANCE_OPTION,
    .settings = {schema_url_settings, admin_url_settings, replication_settings},
    .read_options = read_until,
    .run = run_rebalance,
};
