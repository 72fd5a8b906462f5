/* The subcommands of `orderly`. To add one, define a struct command, declare it here and list it in commands.c. */
#pragma once

#include "common/base/arena.h"
#include "common/base/settings.h"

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

extern const struct command up_command, status_command, migrate_command, token_buyer_command, token_create_command,
    token_list_command, token_revoke_command, sku_import_command, bench_command, provider_check_command,
    dead_letters_list_command, dead_letters_show_command, dead_letters_replay_command, dead_letters_discard_command,
    reconcile_command, archive_command;
extern const struct command shard_list_command, shard_move_command, shard_rebalance_command;

extern const struct command *const commands[]; /* ends in NULL */

/* The command that the first words name, or NULL, and how many words that took. */
const struct command *commands_find(char **words, int *length);
/* Returns the exit status: 0, 1 for a failure, or 2 for a wrong command line. */
int commands_main(int argc, char **argv);
