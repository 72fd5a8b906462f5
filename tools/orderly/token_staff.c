#include "tools/orderly/token/staff.h"

#include "common/base/clock.h"
#include "common/base/random.h"
#include "common/postgres/db.h"
#include "tools/operations/database/schemas.h"
#include "tools/operations/sql/token.h"
#include "tools/orderly/commands.h"

#include <stdio.h>
#include <string.h>

#define ALL_SCOPES "read,catalog,place,fulfil,refund,operate"

enum { TOKEN_BYTES = 32 };

static const char *database_url;
static char *scopes_option;
static const char *chosen_scopes;

static const struct setting token_settings[] = {
    {"ORDERLY_GATEWAY_DATABASE_URL", SETTING_SECRET, &database_url,
     .help = "The gateway's URL for its schema, which holds the staff tokens."},
    {0},
};

static void release_db(void *db) {
    db_free(db);
}

static struct db *open_db(struct arena *arena) {
    const struct db_schema *schema = ARENA_NEW(arena, struct db_schema, schemas[GATEWAY].name, database_url,
                                               {schemas[GATEWAY].migrations[0]}, {token_statements});
    return arena_defer(arena, release_db, db_new(schema, arena));
}

static void audit(struct arena *arena, struct db *db, const char *command) {
    db_query(db, &sql_audit_command, DB_TEXT(arena_printf(arena, "cli:%s", g_get_user_name())), DB_TEXT(command));
}

/* NULL if a live token has that name. */
static const char *create(struct arena *arena, struct db *db, const char *name, const char *scopes) {
    uint8_t random[TOKEN_BYTES];
    char hex[2 * TOKEN_BYTES + 1];
    random_fill(random, sizeof random);
    const char *token = arena_printf(arena, "orderly_%s", hex_encode(hex, random, sizeof random));
    const struct digest digest = digest_of(token, strlen(token));
    if (!db_next(db_query(db, &sql_create_token, DB_BYTES(BYTES(digest.data, sizeof digest.data)), DB_TEXT(name),
                          DB_TEXT(scopes))))
        return NULL;
    audit(arena, db, arena_printf(arena, "token create %s --scopes %s", name, scopes));
    return token;
}

static bool revoke_by_name(struct arena *arena, struct db *db, const char *name) {
    if (!db_next(db_query(db, &sql_revoke_token, DB_TEXT(name))))
        return false;
    audit(arena, db, arena_printf(arena, "token revoke %s", name));
    return true;
}

bool staff_token_ensure(struct arena *arena, const char *name, const char **token, struct error *err) {
    if (!settings_load(token_settings, err))
        return false;
    SCOPED(arena) scratch = {0};
    struct db *db = open_db(&scratch);
    const struct digest digest = digest_of(*token, strlen(*token));
    if (!db_next(db_query(db, &sql_find_live_token, DB_BYTES(BYTES(digest.data, sizeof digest.data))))) {
        revoke_by_name(arena, db, name);
        *token = create(arena, db, name, ALL_SCOPES);
    }
    return db_commit(db, err) && (*token || error_set(err, "another token has just been named %s", name));
}

static bool read_name(const struct invocation *call, struct error *err) {
    return g_regex_match_simple("^[A-Za-z0-9][A-Za-z0-9._@-]{0,63}$", call->operand,
                                G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0) ||
           error_set(err, "a token's name is a letter or digit, then up to 63 letters, digits and . _ @ -");
}

/* Gives each scope once, in the usual order. */
static bool read_scopes(const char *text, GString *scopes, struct error *err) {
    g_auto(GStrv) known = g_strsplit(ALL_SCOPES, ",", -1);
    g_auto(GStrv) given = g_strsplit(text ? text : "", ",", -1);
    for (char **scope = given; *scope; scope++)
        if (!g_strv_contains((const char *const *)known, g_strstrip(*scope)))
            return error_set(err, "\"%s\" is no scope; choose among " ALL_SCOPES, *scope);
    for (char **scope = known; *scope; scope++)
        if (g_strv_contains((const char *const *)given, *scope))
            g_string_append_printf(scopes, "%s%s", scopes->len ? "," : "", *scope);
    return scopes->len > 0 || error_set(err, "--scopes is missing; choose among " ALL_SCOPES);
}

static bool read_name_and_scopes(const struct invocation *call, struct error *err) {
    GString *scopes = arena_string(call->arena);
    if (!read_name(call, err) || !read_scopes(scopes_option, scopes, err))
        return false;
    chosen_scopes = scopes->str;
    return true;
}

static bool run_create(const struct invocation *call, struct error *err) {
    struct db *db = open_db(call->arena);
    const char *token = create(call->arena, db, call->operand, chosen_scopes);
    if (!db_commit(db, err))
        return error_wrap(err, "could not create the token");
    if (!token)
        return error_set(err, "a token named %s exists. Revoke it first, or choose another name", call->operand);
    puts(token);
    (void)fprintf(stderr, "Keep this token now: only its hash is stored.\n");
    return true;
}

static bool run_revoke(const struct invocation *call, struct error *err) {
    struct db *db = open_db(call->arena);
    const bool was_live = revoke_by_name(call->arena, db, call->operand);
    if (!db_commit(db, err))
        return error_wrap(err, "could not revoke the token");
    if (!was_live)
        return error_set(err, "no live token is named %s; see `orderly token list`", call->operand);
    printf("Revoked %s.\n", call->operand);
    return true;
}

static bool run_list(const struct invocation *call, struct error *err) {
    struct db *db = open_db(call->arena);
    struct db_rows *rows = db_query(db, &sql_list_tokens);
    if (!db_commit(db, err))
        return error_wrap(err, "could not list the tokens");
    printf("%-24s %-41s %-25s %s\n", "NAME", "SCOPES", "CREATED", "REVOKED");
    while (db_next(rows))
        printf("%-24s %-41s %-25s %s\n", db_text(rows, "name"), db_text(rows, "scopes"),
               time_format(db_time(rows, "created_at")).text,
               db_is_null(rows, "revoked_at") ? "-" : time_format(db_time(rows, "revoked_at")).text);
    return true;
}

static const GOptionEntry create_options[] = {
    {"scopes", 0, 0, G_OPTION_ARG_STRING, &scopes_option, "What it may do, among " ALL_SCOPES, "A,B"},
    {0},
};

const struct command token_create_command = {
    .name = "token create",
    .operand = "NAME",
    .summary = "Make a staff token, and print it once",
    .options = create_options,
    .settings = {token_settings, db_settings},
    .read_options = read_name_and_scopes,
    .run = run_create,
};

const struct command token_list_command = {
    .name = "token list",
    .summary = "List the staff tokens",
    .settings = {token_settings, db_settings},
    .run = run_list,
};

const struct command token_revoke_command = {
    .name = "token revoke",
    .operand = "NAME",
    .summary = "Revoke a staff token",
    .settings = {token_settings, db_settings},
    .read_options = read_name,
    .run = run_revoke,
};
