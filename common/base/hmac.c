#include "common/base/hmac.h"

#include <openssl/core_names.h>
#include <openssl/evp.h>

struct hmac {
    EVP_MAC_CTX *context;
};

static void release_context(void *context) {
    EVP_MAC_CTX_free(context);
}

struct hmac *hmac_new(struct arena *arena, bytes key) {
    EVP_MAC *algorithm = EVP_MAC_fetch(NULL, "HMAC", NULL);
    EVP_MAC_CTX *context = arena_defer(arena, release_context, algorithm ? EVP_MAC_CTX_new(algorithm) : NULL);
    EVP_MAC_free(algorithm);
    const OSSL_PARAM digest[] = {OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, (char[]){"SHA256"}, 0),
                                 OSSL_PARAM_END};
    if (!context || !EVP_MAC_init(context, key.data, key.len, digest))
        g_error("OpenSSL has no HMAC-SHA256");
    return ARENA_NEW(arena, struct hmac, context);
}

struct digest hmac_of(struct hmac *hmac, bytes data) {
    struct digest digest;
    if (!EVP_MAC_init(hmac->context, NULL, 0, NULL) || /* keeps the key */
        !EVP_MAC_update(hmac->context, data.data, data.len) ||
        !EVP_MAC_final(hmac->context, digest.data, &(size_t){0}, sizeof digest.data))
        g_error("OpenSSL could not compute an HMAC");
    return digest;
}
