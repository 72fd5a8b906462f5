#include "common/http/jwt.h"

#include "common/base/append.h"
#include "common/base/base64url.h"
#include "common/base/clock.h"

void jws_append(GString *out, struct hmac *key, const char *type, bytes claims) {
    char header[64] = "{\"alg\":\"HS256\",\"typ\":\"";
    g_strlcat(header, type, sizeof header);
    g_strlcat(header, "\"}", sizeof header);
    const size_t start = out->len;
    base64url_append(append_text(base64url_append(out, TEXT_BYTES(header)), "."), claims);
    const struct digest signature = hmac_of(key, BYTES(out->str + start, out->len - start));
    base64url_append(append_text(out, "."), BYTES(signature.data, sizeof signature.data));
}

const char *jwt_sign_typed(const struct jwt_key *key, struct arena *arena, const char *type, const char *subject,
                           int64_t lifetime, json_t *more_claims, struct error *err) {
    const json_int_t now = clock_now() / 1000;
    json_auto_t *claims =
        json_pack("{ss sI sI ss* ss*}", "sub", subject, "iat", now, "exp", now + lifetime / 1000, "iss",
                  *key->issuer ? key->issuer : NULL, "aud", *key->audience ? key->audience : NULL);
    if (json_object_update_new(claims, more_claims) != 0) {
        error_set(err, "could not sign: every claim must be UTF-8");
        return NULL;
    }
    GString *token = arena_string(arena);
    const char *text = arena_defer(arena, free, json_dumps(claims, JSON_COMPACT));
    jws_append(token, hmac_new(arena, TEXT_BYTES(key->secret)), type, TEXT_BYTES(text));
    return token->str;
}

const char *jwt_sign(const struct jwt_key *key, struct arena *arena, const char *subject, int64_t lifetime,
                     json_t *more_claims, struct error *err) {
    return jwt_sign_typed(key, arena, "JWT", subject, lifetime, more_claims ? more_claims : json_object(), err);
}
