#include "common/http/jwt.h"

#include "common/base/clock.h"

#include <cjose/cjose.h>
#include <jansson.h>
#include <string.h>

static const char *sign(struct arena *arena, const char *secret, const char *claims, struct error *err) {
    cjose_err failure = {0};
    const char *token = NULL;
    cjose_jwk_t *key = cjose_jwk_create_oct_spec((const uint8_t *)secret, strlen(secret), &failure);
    cjose_header_t *header = cjose_header_new(&failure);
    const bool is_prepared = key && header && cjose_header_set(header, CJOSE_HDR_ALG, CJOSE_HDR_ALG_HS256, &failure) &&
                             cjose_header_set(header, "typ", "JWT", &failure);
    cjose_jws_t *jws =
        is_prepared ? cjose_jws_sign(key, header, (const uint8_t *)claims, strlen(claims), &failure) : NULL;
    token = jws && cjose_jws_export(jws, &token, &failure) ? arena_text(arena, token) : NULL;
    cjose_jws_release(jws);
    cjose_header_release(header);
    if (key)
        cjose_jwk_release(key);
    if (!token)
        error_set(err, "could not sign with ORDERLY_JWT_SECRET: %s", failure.message);
    return token;
}

const char *jwt_sign(const struct jwt_key *key, struct arena *arena, const char *subject, int64_t lifetime,
                     struct error *err) {
    const json_int_t now = clock_now() / 1000;
    json_auto_t *claims =
        json_pack("{ss sI sI ss* ss*}", "sub", subject, "iat", now, "exp", now + lifetime / 1000, "iss",
                  *key->issuer ? key->issuer : NULL, "aud", *key->audience ? key->audience : NULL);
    if (claims)
        return sign(arena, key->secret, arena_defer(arena, free, json_dumps(claims, JSON_COMPACT)), err);
    error_set(err, "ORDERLY_JWT_ISSUER and ORDERLY_JWT_AUDIENCE must be UTF-8");
    return NULL;
}
