#include "common/base/random.h"
#include "common/domain/ids.h"
#include "common/domain/limits.h"
#include "tools/orderly/commands.h"
#include <inttypes.h>

static char *ttl_option, *claims_option, *order_option, *id_option;
static json_t *given_json;
static int64_t ttl = HOURS(1);

static bool check_buyer(const char *buyer, struct error *err) {
    if (!*buyer || !g_utf8_validate(buyer, -1, NULL) || g_utf8_strlen(buyer, -1) > MAX_NAME_LENGTH)
        return error_set(err, "a buyer's name is 1 to %d characters of UTF-8", MAX_NAME_LENGTH);
    return true;
}

/* From standard input if the text is "-". */
static bool read_object(const char *option, const char *text, struct error *err) {
    json_error_t syntax;
    given_json = strcmp(text, "-") == 0 ? json_loadf(stdin, JSON_REJECT_DUPLICATES, &syntax)
                                        : json_loads(text, JSON_REJECT_DUPLICATES, &syntax);
    return json_is_object(given_json) ||
           error_set(err, "%s is not a JSON object: %s", option, given_json ? "it is an array" : syntax.text);
}

static bool print_token(const char *token) {
    if (token)
        puts(token);
    return token != NULL;
}

static bool read_options(const struct invocation *call, struct error *err) {
    return check_buyer(call->operand, err) && (!claims_option || read_object("--claims", claims_option, err)) &&
           option_read_duration("--ttl", ttl_option, SECONDS(1), DAYS(365), &ttl, err);
}

static bool run(const struct invocation *call, struct error *err) {
    return print_token(jwt_sign(&buyer_key, call->arena, call->operand, ttl, given_json, err));
}

static const GOptionEntry options[] = {
    {"ttl", 0, 0, G_OPTION_ARG_STRING, &ttl_option, "How long it is valid (1h)", "DURATION"},
    {"claims", 0, 0, G_OPTION_ARG_STRING, &claims_option, "Further claims, such as {\"groups\": [\"members\"]}",
     "JSON"},
    {0},
};

const struct command token_buyer_command = {
    .name = "token buyer",
    .operand = "NAME",
    .summary = "Print a buyer's JWT, for trying things",
    .options = options,
    .settings = {buyer_key_settings},
    .works_offline = true,
    .read_options = read_options,
    .run = run,
};

static bool read_quote_options(const struct invocation *call, struct error *err) {
    return check_buyer(call->operand, err) && read_object("--order", order_option ? order_option : "-", err) &&
           option_read_duration("--ttl", ttl_option, SECONDS(1), MAX_QUOTE_LIFETIME, &ttl, err);
}

static bool run_quote(const struct invocation *call, struct error *err) {
    if (!*quote_key)
        return error_set(err, "ORDERLY_QUOTE_SECRET is not set");
    const char *id = id_option ? id_option : arena_printf(call->arena, "%" PRIx64, (uint64_t)random_below(INT64_MAX));
    return print_token(jwt_sign_typed(&(struct jwt_key){quote_key, "", ""}, call->arena, QUOTE_TYPE, call->operand, ttl,
                                      json_pack("{ss so}", "jti", id, "order", given_json), err));
}

static const GOptionEntry quote_options[] = {
    {"order", 0, 0, G_OPTION_ARG_STRING, &order_option, "Its terms: a staff request without `buyer` (standard input)",
     "JSON"},
    {"jti", 0, 0, G_OPTION_ARG_STRING, &id_option, "Its id (a random one)", "ID"},
    {"ttl", 0, 0, G_OPTION_ARG_STRING, &ttl_option, "How long it is valid (1h)", "DURATION"},
    {0},
};

const struct command token_quote_command = {
    .name = "token quote",
    .operand = "BUYER",
    .summary = "Print a signed quote for that buyer, for trying things",
    .options = quote_options,
    .settings = {quote_key_settings},
    .works_offline = true,
    .read_options = read_quote_options,
    .run = run_quote,
};
