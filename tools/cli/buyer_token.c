#include "common/clock.h"
#include "common/domain/bounds.h"
#include "tools/cli/commands.h"
#include "tools/cli/credentials.h"

#include <cjose/cjose.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>

static char *ttl_option;

static bool print_signed(const char *claims, struct error *err) {
    cjose_err failure = {0};
    const char *token = NULL;
    cjose_jwk_t *key = cjose_jwk_create_oct_spec((const uint8_t *)buyer_key.secret, strlen(buyer_key.secret), &failure);
    cjose_header_t *header = cjose_header_new(&failure);
    const bool is_prepared = key && header && cjose_header_set(header, CJOSE_HDR_ALG, CJOSE_HDR_ALG_HS256, &failure) &&
                             cjose_header_set(header, "typ", "JWT", &failure);
    cjose_jws_t *jws =
        is_prepared ? cjose_jws_sign(key, header, (const uint8_t *)claims, strlen(claims), &failure) : NULL;
    const bool is_signed = jws && cjose_jws_export(jws, &token, &failure);
    if (is_signed)
        puts(token);
    cjose_jws_release(jws);
    cjose_header_release(header);
    if (key)
        cjose_jwk_release(key);
    return is_signed || error_set(err, "could not sign with ORDERLY_JWT_SECRET: %s", failure.message);
}

static bool run(const struct invocation *call, struct error *err) {
    const char *buyer = call->operand;
    if (!*buyer || !g_utf8_validate(buyer, -1, NULL) || g_utf8_strlen(buyer, -1) > MAX_NAME_LENGTH)
        return error_set(err, "a buyer's name is 1 to %d characters of UTF-8", MAX_NAME_LENGTH);
    int64_t ttl = HOURS(1);
    if (ttl_option && (!duration_parse(ttl_option, &ttl) || ttl < SECONDS(1) || ttl > DAYS(365)))
        return error_set(err, "--ttl is \"%s\", but must be a duration from 1s to 365d", ttl_option);

    const json_int_t now = clock_now() / 1000;
    json_auto_t *claims =
        json_pack("{ss sI sI ss* ss*}", "sub", buyer, "iat", now, "exp", now + ttl / 1000, "iss",
                  *buyer_key.issuer ? buyer_key.issuer : NULL, "aud", *buyer_key.audience ? buyer_key.audience : NULL);
    if (!claims)
        return error_set(err, "ORDERLY_JWT_ISSUER and ORDERLY_JWT_AUDIENCE must be UTF-8");
    return print_signed(arena_defer(call->arena, free, json_dumps(claims, JSON_COMPACT)), err);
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
    .run = run,
};
