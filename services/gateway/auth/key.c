#include "services/gateway/auth/key.h"

#include "common/base/base64url.h"

#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/param_build.h>

enum { MIN_RSA_BITS = 2048, MAX_RSA_BITS = 8192 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(BIGNUM, BN_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ECDSA_SIG, ECDSA_SIG_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_MD_CTX, EVP_MD_CTX_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_PKEY_CTX, EVP_PKEY_CTX_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OSSL_PARAM, OSSL_PARAM_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OSSL_PARAM_BLD, OSSL_PARAM_BLD_free)

static const struct {
    const char *name, *key_type, *curve, *digest;
    size_t coordinate_bytes; /* of ECDSA */
} algorithms[] = {
    [HS256] = {"HS256", "oct"},
    [RS256] = {"RS256", "RSA", .digest = "SHA256"},
    [ES256] = {"ES256", "EC", "P-256", "SHA256", 32},
    [ES384] = {"ES384", "EC", "P-384", "SHA384", 48},
    [EDDSA] = {"EdDSA", "OKP", "Ed25519"},
};

enum algorithm algorithm_named(const char *name) {
    for (enum algorithm algorithm = HS256; algorithm < ALGORITHM_COUNT; algorithm++)
        if (g_strcmp0(name, algorithms[algorithm].name) == 0)
            return algorithm;
    return g_strcmp0(name, "Ed25519") == 0 ? EDDSA : NO_ALGORITHM; /* its name since RFC 9864 */
}

static const char *text_member(const json_t *jwk, const char *name) {
    return json_string_value(json_object_get(jwk, name));
}

static enum algorithm algorithm_of(const json_t *jwk) {
    for (enum algorithm algorithm = HS256; algorithm < ALGORITHM_COUNT; algorithm++)
        if (g_strcmp0(text_member(jwk, "kty"), algorithms[algorithm].key_type) == 0 &&
            (!algorithms[algorithm].curve || g_strcmp0(text_member(jwk, "crv"), algorithms[algorithm].curve) == 0))
            return algorithm;
    return NO_ALGORITHM;
}

/* Empty if the member is absent or not base64url. */
static bytes binary_member(struct arena *arena, const json_t *jwk, const char *name) {
    const char *text = text_member(jwk, name);
    const size_t digits = text ? strspn(text, BASE64URL_DIGITS) : 0;
    return digits && !text[digits + strspn(text + digits, "=")] ? base64url_decode(arena, text, digits) : (bytes){0};
}

static BIGNUM *number_from(bytes data) {
    return BN_bin2bn(data.data, (int)data.len, NULL);
}

static EVP_PKEY *public_key_from(const char *type, OSSL_PARAM_BLD *members) {
    g_autoptr(OSSL_PARAM) parameters = OSSL_PARAM_BLD_to_param(members);
    g_autoptr(EVP_PKEY_CTX) context = EVP_PKEY_CTX_new_from_name(NULL, type, NULL);
    EVP_PKEY *key = NULL;
    if (EVP_PKEY_fromdata_init(context) > 0)
        EVP_PKEY_fromdata(context, &key, EVP_PKEY_PUBLIC_KEY, parameters);
    return key;
}

static EVP_PKEY *import_rsa(bytes modulus, bytes exponent) {
    g_autoptr(BIGNUM) n = number_from(modulus), e = number_from(exponent);
    g_autoptr(OSSL_PARAM_BLD) members = OSSL_PARAM_BLD_new();
    if (BN_num_bits(n) < MIN_RSA_BITS || BN_num_bits(n) > MAX_RSA_BITS || BN_num_bits(e) < 2)
        return NULL;
    OSSL_PARAM_BLD_push_BN(members, OSSL_PKEY_PARAM_RSA_N, n);
    OSSL_PARAM_BLD_push_BN(members, OSSL_PKEY_PARAM_RSA_E, e);
    return public_key_from("RSA", members);
}

static EVP_PKEY *import_point(struct arena *arena, enum algorithm algorithm, bytes x, bytes y) {
    const size_t size = algorithms[algorithm].coordinate_bytes;
    if (!x.len || !y.len || MAX(x.len, y.len) > size)
        return NULL;
    uint8_t *point = arena_alloc(arena, 1 + 2 * size);
    point[0] = POINT_CONVERSION_UNCOMPRESSED;
    memcpy(point + 1 + size - x.len, x.data, x.len);
    memcpy(point + 1 + 2 * size - y.len, y.data, y.len);
    g_autoptr(OSSL_PARAM_BLD) members = OSSL_PARAM_BLD_new();
    OSSL_PARAM_BLD_push_utf8_string(members, OSSL_PKEY_PARAM_GROUP_NAME, algorithms[algorithm].curve, 0);
    OSSL_PARAM_BLD_push_octet_string(members, OSSL_PKEY_PARAM_PUB_KEY, point, 1 + 2 * size);
    return public_key_from("EC", members);
}

static void release_public_key(void *key) {
    EVP_PKEY_free(key);
}

static const char *import_numbers(struct arena *arena, struct key *key, const json_t *jwk) {
    if (key->algorithm == HS256) {
        const bytes secret = binary_member(arena, jwk, "k");
        key->secret = secret.len >= MIN_SECRET_BYTES ? hmac_new(arena, secret) : NULL;
        return key->secret ? NULL : "a secret needs at least 32 bytes";
    }
    const bytes x = binary_member(arena, jwk, "x");
    if (key->algorithm == RS256)
        key->public_key = import_rsa(binary_member(arena, jwk, "n"), binary_member(arena, jwk, "e"));
    else if (key->algorithm == EDDSA)
        key->public_key = x.len ? EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, NULL, x.data, x.len) : NULL;
    else
        key->public_key = import_point(arena, key->algorithm, x, binary_member(arena, jwk, "y"));
    ERR_clear_error();
    if (arena_defer(arena, release_public_key, key->public_key))
        return NULL;
    return key->algorithm == RS256 ? "an RSA key needs 2048 to 8192 bits and an exponent above 1"
                                   : "its numbers are not a point on its curve";
}

static bool is_for_verifying(const json_t *jwk) {
    const json_t *operations = json_object_get(jwk, "key_ops");
    if (json_object_get(jwk, "use") && g_strcmp0(text_member(jwk, "use"), "sig") != 0)
        return false;
    for (size_t i = 0; i < json_array_size(operations); i++)
        if (g_strcmp0(json_string_value(json_array_get(operations, i)), "verify") == 0)
            return true;
    return !operations;
}

const char *key_import(struct arena *arena, struct key *key, const json_t *jwk, bool may_be_secret) {
    const char *id = text_member(jwk, "kid");
    *key = (struct key){id ? arena_text(arena, id) : NULL, algorithm_of(jwk)};
    if (key->algorithm == NO_ALGORITHM)
        return "its kty is not RSA or oct, nor its crv P-256, P-384 or Ed25519";
    if (json_object_get(jwk, "alg") && algorithm_named(text_member(jwk, "alg")) != key->algorithm)
        return "its alg is not the one of " ALGORITHM_NAMES " that suits its kty";
    if (json_object_get(jwk, "kid") && !id)
        return "its kid is not a string";
    if (!is_for_verifying(jwk))
        return "its use or key_ops does not allow verifying";
    if (key->algorithm == HS256 && !may_be_secret)
        return "a secret that is published at a URL is no secret";
    return import_numbers(arena, key, jwk);
}

static bool public_key_verifies(const struct key *key, bytes content, bytes signature) {
    g_autoptr(EVP_MD_CTX) context = EVP_MD_CTX_new();
    const bool is_valid = EVP_DigestVerifyInit_ex(context, NULL, algorithms[key->algorithm].digest, NULL, NULL,
                                                  key->public_key, NULL) == 1 &&
                          EVP_DigestVerify(context, signature.data, signature.len, content.data, content.len) == 1;
    ERR_clear_error();
    return is_valid;
}

bool key_verifies(const struct key *key, bytes content, bytes signature) {
    if (key->secret) {
        const struct digest expected = hmac_of(key->secret, content);
        return signature.len == sizeof expected.data &&
               CRYPTO_memcmp(signature.data, expected.data, signature.len) == 0;
    }
    const size_t half = algorithms[key->algorithm].coordinate_bytes;
    if (!half)
        return public_key_verifies(key, content, signature);
    if (signature.len != 2 * half)
        return false;
    /* A JWS has the two numbers side by side, and OpenSSL wants them in DER. */
    g_autoptr(ECDSA_SIG) numbers = ECDSA_SIG_new();
    ECDSA_SIG_set0(numbers, number_from(BYTES(signature.data, half)), number_from(BYTES(signature.data + half, half)));
    uint8_t der[128], *end = der;
    const int size = i2d_ECDSA_SIG(numbers, &end);
    return size > 0 && public_key_verifies(key, content, BYTES(der, (size_t)size));
}
