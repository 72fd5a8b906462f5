#include "common/domain/limits.h"
#include "tools/orderly/commands.h"

static char *ttl_option;
static int64_t ttl = HOURS(1);

static bool read_options(const struct invocation *call, struct error *err) {
    const char *buyer = call->operand;
    if (!*buyer || !g_utf8_validate(buyer, -1, NULL) || g_utf8_strlen(buyer, -1) > MAX_NAME_LENGTH)
        return error_set(err, "a buyer's name is 1 to %d characters of UTF-8", MAX_NAME_LENGTH);
    return option_read_duration("--ttl", ttl_option, SECONDS(1), DAYS(365), &ttl, err);
}

static bool run(const struct invocation *call, struct error *err) {
    const char *token = jwt_sign(&buyer_key, call->arena, call->operand, ttl, err);
    if (token)
        puts(token);
    return token != NULL;
}

static const GOptionEntry options[] = {
    {"ttl", 0, 0, G_OPTION_ARG_STRING, &ttl_option, "How long it is valid (1h)", "DURATION"},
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
