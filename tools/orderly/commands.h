/* The subcommands of `orderly`. To add one, define a struct command, declare it here and list it in main.c. */
#pragma once

#include "common/http/jwt.h"
#include "tools/operations/import/upload.h"
#include "tools/operations/schemas.h"

#include <limits.h>

struct invocation {
    struct arena *arena;
    const char *dir;     /* absolute: --dir, or the default folder */
    const char *operand; /* NULL unless the command takes one */
    bool is_local;       /* the settings are those of the stack in dir */
};

struct command {
    const char *name;    /* one word or two */
    const char *operand; /* the name of its one argument, if it has one */
    const char *summary;
    const GOptionEntry *options; /* optional; --dir is added to them */
    /* Lists to load before it runs; ends in NULL. They come from the local stack if --dir is given, and from the one
     * in the default folder if none of their secrets or required settings is set. */
    const struct setting *settings[4];
    bool works_offline; /* the local stack need not be running */
    /* Optional. Reads the options and the operand before any setting is loaded; its failure is a wrong command line. */
    bool (*read_options)(const struct invocation *call, struct error *err);
    bool (*run)(const struct invocation *call, struct error *err);
    int (*exit_status)(bool succeeded); /* optional; in place of 0 and 1 */
};

extern const struct command up_command, status_command, migrate_command, token_buyer_command, token_quote_command,
    token_create_command, token_list_command, token_revoke_command, sku_import_command, sale_verify_command,
    bench_command, provider_check_command, dead_letters_list_command, dead_letters_show_command,
    dead_letters_replay_command, dead_letters_discard_command, reconcile_command, archive_command;
extern const struct command shard_list_command, shard_move_command, shard_rebalance_command, export_orders_command,
    export_money_command, recover_command, doctor_command, backup_command, restore_command, shard_retire_command;

extern const struct command *const commands[]; /* ends in NULL */

/* The command that the first words name, or NULL, and how many words that took. */
const struct command *commands_find(char **words, int *length);

static inline void print_json(const json_t *value, size_t flags) {
    json_dumpf(value, stdout, flags);
    putchar('\n');
}

static inline const char *plural(int64_t count) {
    return count == 1 ? "" : "s";
}

/* What a number starts as, if it has no fixed default. */
enum { NOT_GIVEN = INT_MIN };

static inline int given_or(int number, int fallback) {
    return number == NOT_GIVEN ? fallback : number;
}

MUST_CHECK bool option_check_count(const char *option, int number, int max, struct error *err);
/* Leaves *duration as it is if `text` is NULL. */
MUST_CHECK bool option_read_duration(const char *option, const char *text, int64_t min, int64_t max, int64_t *duration,
                                     struct error *err);

extern struct admin_api admin_api;
extern struct jwt_key buyer_key;

extern const char *quote_key;
extern const struct setting admin_api_settings[], buyer_key_settings[], quote_key_settings[];

/* Prints what the last word may become, one `word TAB description` a line. False if it is a path, which the shell
 * completes better. */
bool completion_print(char **words, int count);
