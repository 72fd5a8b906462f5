#include "tools/cli/servers.h"

#include <libpq-fe.h>
#include <string.h>

struct servers servers;

const struct setting servers_settings[] = {
    {"ORDERLY_UP_POSTGRES_BIN", SETTING_TEXT, &servers.postgres_programs, "",
     .help = "The folder of the `initdb` and `postgres` that `orderly up` runs."},
    {"ORDERLY_UP_NATS_BIN", SETTING_TEXT, &servers.nats_programs, "",
     .help = "The folder of the `nats-server` that `orderly up` runs."},
    {"ORDERLY_UP_POSTGRES_URL", SETTING_SECRET, &servers.postgres_url, "",
     .help = "An administrator's URL for a Postgres that `orderly up` uses instead of running one. It makes the "
             "database `orderly` and the services' roles there."},
    {"ORDERLY_UP_NATS_URL", SETTING_SECRET, &servers.nats_url, "",
     .help = "NATS servers that `orderly up` uses instead of running one."},
    {0},
};

bool servers_load(struct arena *arena, struct error *err) {
    if (!settings_load(servers_settings, err))
        return false;
    for (const struct setting *setting = servers_settings; setting->name; setting++) {
        const char **value = setting->value;
        const bool is_folder = setting->kind == SETTING_TEXT && **value;
        *value = arena_defer(arena, g_free, is_folder ? g_canonicalize_filename(*value, NULL) : g_strdup(*value));
        if (is_folder && !g_file_test(*value, G_FILE_TEST_IS_DIR))
            return error_set(err, "%s is \"%s\", which is no folder", setting->name, *value);
        g_unsetenv(setting->name);
        g_unsetenv(arena_printf(arena, "%s_FILE", setting->name));
    }
    PQconninfoOption *parsed = PQconninfoParse(servers.postgres_url, NULL);
    const bool is_sound = parsed != NULL;
    PQconninfoFree(parsed);
    return is_sound || error_set(err, "ORDERLY_UP_POSTGRES_URL is not a Postgres connection string");
}

static void add_option(GString *url, const char *keyword, const char *value) {
    g_autoptr(GString) quoted = g_string_new(value);
    g_string_replace(quoted, "\\", "\\\\", 0);
    g_string_replace(quoted, "'", "\\'", 0);
    g_string_append_printf(url, "%s%s='%s'", url->len ? " " : "", keyword, quoted->str);
}

const char *servers_database_url(struct arena *arena, const char *database, const char *role, const char *password) {
    GString *url = arena_string(arena);
    PQconninfoOption *options = PQconninfoParse(servers.postgres_url, NULL);
    for (const PQconninfoOption *option = options; option && option->keyword; option++) {
        const char *value = option->val;
        if (strcmp(option->keyword, "dbname") == 0)
            value = database;
        if (role && strcmp(option->keyword, "user") == 0)
            value = role;
        if (role && strcmp(option->keyword, "password") == 0)
            value = password;
        if (value)
            add_option(url, option->keyword, value);
    }
    PQconninfoFree(options);
    return url->str;
}
