#include "tools/orderly/commands.h"

#include "common/base/shadow.h"
#include "tools/development/up/stack.h"
#include "tools/development/up/up.h"

#include <locale.h>
#include <string.h>

enum { EXIT_USAGE = 2 };

const struct command *const commands[] = {
    &up_command,
    &status_command,
    &migrate_command,
    &token_buyer_command,
    &token_quote_command,
    &token_create_command,
    &token_list_command,
    &token_revoke_command,
    &sku_import_command,
    &export_orders_command,
    &export_money_command,
    &sale_verify_command,
    &bench_command,
    &provider_check_command,
    &doctor_command,
    &reconcile_command,
    &backup_command,
    &restore_command,
    &recover_command,
    &shard_list_command,
    &shard_move_command,
    &shard_rebalance_command,
    &shard_retire_command,
    &archive_command,
    &dead_letters_list_command,
    &dead_letters_show_command,
    &dead_letters_replay_command,
    &dead_letters_discard_command,
    NULL,
};

static void print_commands(FILE *out) {
    (void)fprintf(out, "Usage: orderly COMMAND [OPTION...]\n\nRuns and manages Orderly, an order service.\n\n");
    for (const struct command *const *command = commands; *command; command++) {
        g_autofree char *form = g_strjoin(" ", (*command)->name, (*command)->operand, NULL);
        (void)fprintf(out, "  %-24s %s\n", form, (*command)->summary);
    }
    (void)fprintf(out,
                  "\n`orderly COMMAND --help` lists a command's options; `orderly --version` gives the release.\n");
}

static void print_settings_markdown(void) {
    settings_print((const struct setting *const[]){shadow_settings, NULL}, true);
    for (const struct command *const *command = commands; *command; command++)
        settings_print((*command)->settings, true);
    settings_print((const struct setting *const[]){servers_settings, NULL}, true);
}

const struct command *commands_find(char **words, int *length) {
    g_autofree char *two_words = g_strjoin(" ", words[0], words[1], NULL);
    for (const struct command *const *command = commands; *command; command++) {
        *length = strchr((*command)->name, ' ') ? 2 : 1;
        if (strcmp((*command)->name, *length == 2 ? two_words : words[0]) == 0)
            return *command;
    }
    return NULL;
}

static const char *describe_settings(struct arena *arena, const struct command *command) {
    GString *names = arena_string(arena);
    for (const struct setting *const *list = command->settings; *list; list++)
        for (const struct setting *setting = *list; setting->name; setting++)
            g_string_append_printf(names, "\n  %s\n      %s", setting->name, setting->help);
    return names->str;
}

/* argv[0] is the command's last word. Leaves call->dir NULL if there is no --dir. */
static bool parse(const struct command *command, int argc, char **argv, struct invocation *call, struct error *err) {
    g_autofree char *dir = NULL;
    const char *dir_help = arena_printf(call->arena, "The local stack's folder (%s)", stack_default_dir(call->arena));
    const GOptionEntry shared[] = {{"dir", 0, 0, G_OPTION_ARG_FILENAME, &dir, dir_help, "D"}, {0}};
    g_set_prgname(arena_printf(call->arena, "orderly %s", command->name));
    g_autoptr(GOptionContext) context = g_option_context_new(command->operand);
    g_option_context_set_summary(context, command->summary);
    g_option_context_add_main_entries(context, shared, NULL);
    if (command->options)
        g_option_context_add_main_entries(context, command->options, NULL);
    if (command->settings[0])
        g_option_context_set_description(
            context, arena_printf(call->arena, "Settings, without --dir:%s", describe_settings(call->arena, command)));

    g_autoptr(GError) failure = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &failure))
        return error_set(err, "%s", failure->message);
    const int first = argc > 1 && strcmp(argv[1], "--") == 0 ? 2 : 1;
    const int end = command->operand ? first + 1 : first;
    if (argc < end)
        return error_set(err, "%s is missing", command->operand);
    if (argc > end)
        return error_set(err, "\"%s\" is one argument too many", argv[end]);
    if (dir && !*dir)
        return error_set(err, "--dir is empty");
    call->operand = command->operand ? argv[first] : NULL;
    call->dir = dir ? arena_defer(call->arena, g_free, g_canonicalize_filename(dir, NULL)) : NULL;
    return true;
}

static bool is_set(const char *name, const char *suffix) {
    g_autofree char *variable = g_strconcat(name, suffix, NULL);
    const char *value = g_getenv(variable);
    return value && *value;
}

/* A secret does, and so does a setting that has no default. */
static bool names_a_stack(const struct setting *list) {
    for (const struct setting *setting = list; setting->name; setting++)
        if ((setting->kind == SETTING_SECRET || !setting->fallback) &&
            (is_set(setting->name, "") || is_set(setting->name, "_FILE")))
            return true;
    return false;
}

static bool environment_names_a_stack(const struct command *command) {
    for (const struct setting *const *list = command->settings; *list; list++)
        if (names_a_stack(*list) || (*list == schema_url_settings && names_a_stack(order_url_settings())))
            return true;
    return false;
}

static bool load_settings(const struct command *command, struct invocation *call, struct error *err) {
    const bool is_named = call->dir != NULL;
    if (!is_named)
        call->dir = stack_default_dir(call->arena);
    call->is_local = is_named || (!environment_names_a_stack(command) && stack_exists(call->dir));
    if (command->settings[0] && call->is_local) {
        if (!stack_adopt_settings(call->dir, err) ||
            (!command->works_offline && !stack_require_running(call->dir, err)))
            return false;
    }
    for (const struct setting *const *list = command->settings; *list; list++)
        if (!settings_load(*list, err) || (*list == schema_url_settings && !settings_load(order_url_settings(), err)))
            return false;
    return settings_load(shadow_settings, err);
}

static int run(const struct command *command, int argc, char **argv) {
    SCOPED(arena) arena = {0};
    struct invocation call = {.arena = &arena};
    struct error err;
    if (!parse(command, argc, argv, &call, &err) || (command->read_options && !command->read_options(&call, &err))) {
        (void)fprintf(stderr, "orderly: %s; see `orderly %s --help`\n", err.message, command->name);
        return EXIT_USAGE;
    }
    const bool succeeded = load_settings(command, &call, &err) && command->run(&call, &err);
    const bool was_written = fflush(stdout) == 0 && !ferror(stdout);
    if (!succeeded || !was_written)
        (void)fprintf(stderr, "orderly: %s\n", succeeded ? "could not write to standard output" : err.message);
    if (command->exit_status)
        return command->exit_status(succeeded && was_written);
    return succeeded && was_written ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* The exit status is 0, 1 for a failure, or 2 for a wrong command line. */
int main(int argc, char **argv) {
    (void)setlocale(LC_CTYPE, "C.UTF-8"); /* for GLib's help text and arguments */
    int length = 0;
    const struct command *command = argc > 1 ? commands_find(argv + 1, &length) : NULL;
    if (command)
        return run(command, argc - length, argv + length);

    if (argc > 2 && strcmp(argv[1], "--complete") == 0)
        return completion_print(argv + 2, argc - 2) ? EXIT_SUCCESS : EXIT_FAILURE;

    const char *last = argv[argc - 1];
    if (argc == 2 && strcmp(last, "--version") == 0) {
        printf("orderly %s\n", ORDERLY_VERSION);
    } else if (argc == 2 && strcmp(last, "--settings-markdown") == 0) {
        print_settings_markdown();
    } else if (g_strv_contains((const char *const[]){"--help", "-h", "help", NULL}, last)) {
        print_commands(stdout);
    } else {
        if (argc > 1)
            (void)fprintf(stderr, "orderly: that is no command.\n\n");
        print_commands(stderr);
        return EXIT_USAGE;
    }
    return EXIT_SUCCESS;
}
