#include "services/gateway/admin/admin.h"
#include "tools/orderly/commands.h"

static const char *database_url;
static char *scopes_option, *lifetime_option;
static int64_t lifetime;
static const char *chosen_scopes;

static const struct setting token_settings[] = {
    {"ORDERLY_GATEWAY_DATABASE_URL", SETTING_SECRET, &database_url,
     .help = "The gateway's URL for its schema, which holds the staff tokens."},
    {0},
};

static bool read_name(const struct invocation *call, struct error *err) {
    return is_token_name(call->operand) || error_set(err, "a token's name is " TOKEN_NAME_RULE);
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
    if (!read_name(call, err) || !read_scopes(scopes_option, scopes, err) ||
        !option_read_duration("--expires", lifetime_option, SECONDS(1), DAYS(3650), &lifetime, err))
        return false;
    chosen_scopes = scopes->str;
    return true;
}

static bool run_create(const struct invocation *call, struct error *err) {
    struct db *db = database_open(call->arena, &gateway_schema, database_url, call->arena);
    const char *token = gateway_create_token(db, call->operand, chosen_scopes, lifetime ? clock_now() + lifetime : 0);
    if (!db_commit(db, err))
        return error_wrap(err, "could not create the token");
    if (!token)
        return error_set(err, "a token named %s exists. Revoke it first, or choose another name", call->operand);
    puts(token);
    (void)fprintf(stderr, "Keep this token now: only its hash is stored.\n");
    return true;
}

static bool run_revoke(const struct invocation *call, struct error *err) {
    struct db *db = database_open(call->arena, &gateway_schema, database_url, call->arena);
    const bool was_live = gateway_revoke_token(db, call->operand);
    if (!db_commit(db, err))
        return error_wrap(err, "could not revoke the token");
    if (!was_live)
        return error_set(err, "no live token is named %s; see `orderly token list`", call->operand);
    printf("Revoked %s.\n", call->operand);
    return true;
}

static bool run_list(const struct invocation *call, struct error *err) {
    struct db *db = database_open(call->arena, &gateway_schema, database_url, call->arena);
    const staff_token_list tokens = gateway_list_tokens(db);
    if (!db_commit(db, err))
        return error_wrap(err, "could not list the tokens");
    printf("%-24s %-41s %-25s %-25s %s\n", "NAME", "SCOPES", "CREATED", "REVOKED", "EXPIRES");
    EACH (token, tokens)
        printf("%-24s %-41s %-25s %-25s %s\n", token->name, token->scopes, time_format(token->created_at).text,
               token->revoked_at ? time_format(token->revoked_at).text : "-",
               token->expires_at ? time_format(token->expires_at).text : "-");
    return true;
}

static const GOptionEntry create_options[] = {
    {"scopes", 0, 0, G_OPTION_ARG_STRING, &scopes_option, "What it may do, among " ALL_SCOPES, "A,B"},
    {"expires", 0, 0, G_OPTION_ARG_STRING, &lifetime_option, "How long it works, as in 30d (for ever)", "DURATION"},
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
