/* `orderly --complete WORD...`, which the shells' completions in packaging/ call. */
#include "tools/orderly/commands.h"

#include <string.h>

static const GOptionEntry options_of_all[] = {
    {"dir", .arg = G_OPTION_ARG_FILENAME, .description = "The local stack's folder"},
    {"help", .description = "List the options"},
    {0},
};

static void offer(const char *typed, const char *word, const char *description) {
    if (g_str_has_prefix(word, typed))
        printf("%s\t%s\n", word, description);
}

static void offer_first_words(const char *typed) {
    g_autoptr(GHashTable) offered = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const struct command *const *command = commands; *command; command++) {
        const char *name = (*command)->name;
        char *word = g_strndup(name, strcspn(name, " "));
        if (g_hash_table_add(offered, word))
            offer(typed, word, strchr(name, ' ') ? "" : (*command)->summary);
    }
    offer(typed, "--help", "List the commands");
    offer(typed, "--version", "Print the release");
}

static void offer_second_words(const char *first, const char *typed) {
    g_autofree char *beginning = g_strconcat(first, " ", NULL);
    for (const struct command *const *command = commands; *command; command++)
        if (g_str_has_prefix((*command)->name, beginning))
            offer(typed, (*command)->name + strlen(beginning), (*command)->summary);
}

static void offer_options(const GOptionEntry *options, const char *typed) {
    for (const GOptionEntry *option = options; option && option->long_name; option++) {
        g_autofree char *word = g_strconcat("--", option->long_name, NULL);
        offer(typed, word, option->description);
    }
}

/* The option that `word` names, if it takes a value. */
static const GOptionEntry *find_valued(const GOptionEntry *options, const char *word) {
    for (const GOptionEntry *option = options; option && option->long_name; option++)
        if (option->arg != G_OPTION_ARG_NONE && g_str_has_prefix(word, "--") && !strcmp(word + 2, option->long_name))
            return option;
    return NULL;
}

static bool offer_values(const GOptionEntry *option, const char *typed) {
    if (option->arg == G_OPTION_ARG_FILENAME || option->arg == G_OPTION_ARG_FILENAME_ARRAY)
        return false;
    g_auto(GStrv) choices = g_strsplit(option->arg_description, "|", -1);
    for (char **choice = choices; *choice && choices[1]; choice++)
        offer(typed, *choice, "");
    return true;
}

static bool offer_arguments(const struct command *command, const char *previous, const char *typed) {
    const GOptionEntry *option = find_valued(command->options, previous);
    if (option || (option = find_valued(options_of_all, previous)))
        return offer_values(option, typed);
    if (command->operand && *typed != '-')
        return strcmp(command->operand, "FILE") != 0;
    offer_options(command->options, typed);
    offer_options(options_of_all, typed);
    return true;
}

bool completion_print(char **words, int count) {
    const char *typed = words[count - 1];
    int length = 0;
    const struct command *command = commands_find(words, &length);
    if (command && count > length)
        return offer_arguments(command, words[count - 2], typed);
    if (count == 1)
        offer_first_words(typed);
    else if (count == 2)
        offer_second_words(words[0], typed);
    return true;
}
