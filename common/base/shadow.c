#include "common/shadow.h"

#include <libpq-fe.h>
#include <string.h>

static bool is_on;

const struct setting shadow_settings[] = {
    {"ORDERLY_SHADOW", SETTING_SWITCH, &is_on, "off",
     .help = "Whether this is a shadow deployment, for `orderly bench`: database names then begin with `shadow_`, and "
             "subjects and streams with `shadow-`."},
    {0},
};

bool shadow_is_on(void) {
    return is_on;
}

static const char *option_value(const PQconninfoOption *options, const char *keyword, const char *fallback) {
    for (; options && options->keyword; options++)
        if (strcmp(options->keyword, keyword) == 0 && options->val && *options->val)
            return options->val;
    return fallback;
}

/* A prefix, because Postgres cuts a long name short and would drop a suffix. */
const char *shadow_database(struct arena *arena, const char *url) {
    if (!is_on)
        return NULL;
    PQconninfoOption *options = PQconninfoParse(url, NULL);
    const char *name =
        arena_printf(arena, "shadow_%s", option_value(options, "dbname", option_value(options, "user", "orderly")));
    PQconninfoFree(options);
    return name;
}

const char *shadow_bus_prefix(void) {
    return is_on ? "shadow-" : "";
}
