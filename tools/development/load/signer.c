/* Makes HS256 tokens and quotes for numbered buyers, in about a microsecond each. */
#include "common/base/append.h"
#include "common/base/json_writer.h"
#include "tools/development/load/stage.h"

struct signer {
    struct hmac *key;
    GString *claims;
    size_t shared_length; /* of the claims, up to the buyer's number */
};

struct signer *signer_new(struct arena *arena, const struct jwt_key *key, const char *buyer_prefix,
                          int64_t expires_at) {
    GString *claims = arena_string(arena);
    json_write_open(claims, '{');
    json_write_int(json_write_key(claims, "exp"), expires_at / 1000);
    if (*key->issuer)
        json_write_text(json_write_key(claims, "iss"), key->issuer);
    if (*key->audience)
        json_write_text(json_write_key(claims, "aud"), key->audience);
    g_string_append_printf(claims, ",\"sub\":\"%s", buyer_prefix);
    return ARENA_NEW(arena, struct signer, hmac_new(arena, TEXT_BYTES(key->secret)), claims, claims->len);
}

GString *signer_begin(struct signer *signer, int64_t number) {
    return append_text(append_number(g_string_truncate(signer->claims, signer->shared_length), number), "\"");
}

void signer_append(struct signer *signer, GString *out, const char *type) {
    append_text(signer->claims, "}");
    jws_append(out, signer->key, type, BYTES(signer->claims->str, signer->claims->len));
}
