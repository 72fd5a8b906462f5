/* Which Postgres and NATS `up` uses, where they are not the ones that it finds by itself. */
#include "tools/development/up/up.h"

#include "common/postgres/url.h"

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
    return url_is_valid(servers.postgres_url) ||
           error_set(err, "ORDERLY_UP_POSTGRES_URL is not a Postgres connection string");
}
