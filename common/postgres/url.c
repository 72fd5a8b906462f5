#include "common/postgres/url.h"

#include "common/base/shadow.h"

#include <libpq-fe.h>
#include <string.h>

bool url_is_valid(const char *url) {
    PQconninfoOption *parsed = PQconninfoParse(url, NULL);
    const bool is_valid = parsed != NULL;
    PQconninfoFree(parsed);
    return is_valid;
}

bool url_accepts_connections(const char *url) {
    return PQping(url) == PQPING_OK;
}

const char *url_part(struct arena *arena, const char *url, const char *keyword, const char *fallback) {
    PQconninfoOption *options = PQconninfoParse(url, NULL);
    const char *value = fallback;
    for (const PQconninfoOption *option = options; option && option->keyword; option++)
        if (strcmp(option->keyword, keyword) == 0 && option->val && *option->val)
            value = arena_text(arena, option->val);
    PQconninfoFree(options);
    return value;
}

/* A prefix, because Postgres cuts a long name short and would drop a suffix. */
const char *url_shadow_database(struct arena *arena, const char *url) {
    if (!shadow_is_on())
        return NULL;
    return arena_printf(arena, "shadow_%s", url_part(arena, url, "dbname", url_part(arena, url, "user", "orderly")));
}

const char *url_database(struct arena *arena, const char *url) {
    const char *shadow = url_shadow_database(arena, url);
    return shadow ? shadow : url_part(arena, url, "dbname", url_part(arena, url, "user", ""));
}

static const char *server_of(struct arena *arena, const char *url) {
    return arena_printf(arena, "%s:%s", url_part(arena, url, "host", ""), url_part(arena, url, "port", "5432"));
}

bool urls_share_a_server(const char *one, const char *other) {
    SCOPED(arena) arena = {0};
    return strcmp(server_of(&arena, one), server_of(&arena, other)) == 0;
}

static void add_option(GString *url, const char *keyword, const char *value) {
    g_autoptr(GString) quoted = g_string_new(value);
    g_string_replace(quoted, "\\", "\\\\", 0);
    g_string_replace(quoted, "'", "\\'", 0);
    g_string_append_printf(url, "%s%s='%s'", url->len ? " " : "", keyword, quoted->str);
}

const char *url_with(struct arena *arena, const char *original, const char *database, const char *role,
                     const char *password) {
    GString *url = arena_string(arena);
    PQconninfoOption *options = PQconninfoParse(original, NULL);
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
