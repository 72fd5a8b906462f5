#include "common/domain/ids.h"
#include "tools/operations/schemas.h"
#include "tools/operations/shard/survey.h"
#include "tools/orderly/commands.h"

#include <jansson.h>
#include <stdio.h>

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
static bool needs_no_attention(struct survey *survey, struct error *err) {
    uint64_t moving = 0;
    EACH (move, survey->moves) {
        if (!is_running(move))
            return error_set(err, "the move of %s has no mover. %s", move_describe(move), advice_for(move));
        moving |= move->shards;
    }
    for (size_t i = 0; i < MAX_ORDER_DATABASES; i++)
        if (!site_check(&survey->sites[i], err))
            return false;
    return survey_check_map(survey, moving, err);
}

static json_t *shards_as_json(uint64_t shards) {
    json_t *numbers = json_array();
    for (unsigned shard = 0; shard < SHARD_COUNT; shard++)
        if (shards >> shard & 1)
            json_array_append_new(numbers, json_integer(shard));
    return numbers;
}

static void print_json(struct survey *survey) {
    json_t *databases = json_array(), *moves = json_array();
    for (const struct site *site = survey->sites; site < survey->sites + MAX_ORDER_DATABASES; site++) {
        if (!site->database)
            continue;
        g_autofree char *failure = site->was_read ? NULL : g_utf8_make_valid(site->session.failure.message, -1);
        json_array_append_new(databases, json_pack("{sI ss ss? so so sI sI}", "number", site->database->number, "name",
                                                   site->database->name, "error", failure, "shards",
                                                   shards_as_json(site->shards), "frozen", shards_as_json(site->frozen),
                                                   "version", site->version, "bytes", site->bytes));
    }
    EACH (move, survey->moves)
        json_array_append_new(moves, json_pack("{so sI sI ss sb sb sI ss}", "shards", shards_as_json(move->shards),
                                               "from", move->source->database->number, "to",
                                               move->target->database->number, "step", move_step_names[move->done],
                                               "running", is_running(move), "aborting", move->is_aborting, "wal_bytes",
                                               move->source->wal_bytes, "advice", advice_for(move)));
    json_auto_t *all = json_pack("{so so so}", "databases", databases, "unserved",
                                 shards_as_json(map_unserved(&survey->map)), "moves", moves);
    puts(arena_defer(&survey->arena, free, json_dumps(all, JSON_INDENT(2))));
}

static void print_table(struct survey *survey) {
    struct arena *arena = &survey->arena;
    printf("%-6s %-8s %9s %5s  %s\n", "NUMBER", "NAME", "SIZE", "COUNT", "SHARDS");
    for (const struct site *site = survey->sites; site < survey->sites + MAX_ORDER_DATABASES; site++) {
        if (!site->database)
            continue;
        printf("%-6d %-8s ", (int)site->database->number, site->database->name);
        if (site->was_read)
            printf("%6.0f MB %5u  %s%s%s\n", (double)site->bytes / 1e6, shards_count(site->shards),
                   shards_format(arena, site->shards), site->frozen ? "; frozen: " : "",
                   site->frozen ? shards_format(arena, site->frozen) : "");
        else
            printf("%9s %5s  %s\n", "?", "?", site->session.failure.message);
    }
    EACH (move, survey->moves)
        printf("\nThe move of %s is %s `%s`, and keeps %.0f MB of WAL on %s.\n%s.\n", move_describe(move),
               move->is_aborting ? "being aborted after" : "past", move_step_names[move->done],
               (double)move->source->wal_bytes / 1e6, move->source->database->name, advice_for(move));
}

static bool run(G_GNUC_UNUSED const struct invocation *call, struct error *err) {
    SCOPED(survey) survey = {0};
    if (!survey_look(&survey, err))
        return false;
    if (as_json)
        print_json(&survey);
    else
        print_table(&survey);
    return needs_no_attention(&survey, err);
}

const struct command shard_list_command = {
    .name = "shard list",
    .summary = "Show each order database's shards, and any unfinished move",
    .options = options,
    .settings = {schema_url_settings},
    .run = run,
};
