/* Makes HS256 tokens for numbered buyers, in about a microsecond each. */
#include "tools/development/load/stage.h"

#include "common/base/append.h"
#include "common/base/json_writer.h"

#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <string.h>

#define HEADER "{\"alg\":\"HS256\",\"typ\":\"JWT\"}"

struct signer {
    EVP_MAC_CTX *mac;
    GString *claims;
    size_t shared_length; /* of the claims, up to the buyer's number */
};

static void append_base64url(GString *out, const void *data, size_t size) {
    const size_t start = out->len;
    g_string_set_size(out, start + (size + 2) / 3 * 4);
    EVP_EncodeBlock((uint8_t *)out->str + start, data, (int)size);
    g_string_truncate(out, start + (size * 4 + 2) / 3); /* drops the padding */
    for (char *at = out->str + start; (at = strpbrk(at, "+/"));)
        *at = *at == '+' ? '-' : '_';
}

static void release_mac(void *mac) {
    EVP_MAC_CTX_free(mac);
}

struct signer *signer_new(struct arena *arena, const struct jwt_key *key, const char *buyer_prefix,
                          int64_t expires_at) {
    EVP_MAC *hmac = EVP_MAC_fetch(NULL, "HMAC", NULL);
    EVP_MAC_CTX *mac = arena_defer(arena, release_mac, hmac ? EVP_MAC_CTX_new(hmac) : NULL);
    EVP_MAC_free(hmac);
    const OSSL_PARAM digest[] = {OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, (char[]){"SHA256"}, 0),
                                 OSSL_PARAM_END};
    if (!mac || !EVP_MAC_init(mac, (const uint8_t *)key->secret, strlen(key->secret), digest))
        g_error("OpenSSL has no HMAC-SHA256");

    GString *claims = arena_string(arena);
    json_write_open(claims, '{');
    json_write_int(json_write_key(claims, "exp"), expires_at / 1000);
    if (*key->issuer)
        json_write_text(json_write_key(claims, "iss"), key->issuer);
    if (*key->audience)
        json_write_text(json_write_key(claims, "aud"), key->audience);
    g_string_append_printf(claims, ",\"sub\":\"%s", buyer_prefix);
    return ARENA_NEW(arena, struct signer, mac, claims, claims->len);
}

void signer_append(struct signer *signer, GString *out, int64_t number) {
    append_number(g_string_truncate(signer->claims, signer->shared_length), number);
    g_string_append(signer->claims, "\"}");

    const size_t start = out->len;
    append_base64url(out, HEADER, strlen(HEADER));
    append_base64url(g_string_append_c(out, '.'), signer->claims->str, signer->claims->len);

    uint8_t signature[EVP_MAX_MD_SIZE];
    size_t size = 0;
    if (!EVP_MAC_init(signer->mac, NULL, 0, NULL) || /* keeps the key */
        !EVP_MAC_update(signer->mac, (const uint8_t *)out->str + start, out->len - start) ||
        !EVP_MAC_final(signer->mac, signature, &size, sizeof signature))
        g_error("OpenSSL could not sign a token");
    append_base64url(g_string_append_c(out, '.'), signature, size);
}
