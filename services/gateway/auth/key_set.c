#include "services/gateway/auth/key_set.h"

#include <jansson.h>
#include <openssl/bn.h>

enum { MIN_RSA_BITS = 2048, MAX_RSA_BITS = 8192, P256_COORDINATE_BYTES = 32 };

static const struct {
    const char *name, *key_type;
} algorithms[] = {[HS256] = {"HS256", "oct"}, [RS256] = {"RS256", "RSA"}, [ES256] = {"ES256", "EC"}};

enum algorithm algorithm_named(const char *name) {
    for (enum algorithm algorithm = HS256; algorithm < G_N_ELEMENTS(algorithms); algorithm++)
        if (g_strcmp0(name, algorithms[algorithm].name) == 0)
            return algorithm;
    return NO_ALGORITHM;
}

static enum algorithm algorithm_for_key_type(const char *type) {
    for (enum algorithm algorithm = HS256; algorithm < G_N_ELEMENTS(algorithms); algorithm++)
        if (g_strcmp0(type, algorithms[algorithm].key_type) == 0)
            return algorithm;
    return NO_ALGORITHM;
}

void key_set_drop(struct key_set *set) {
    EACH (key, set->keys)
        cjose_jwk_release(key->jwk);
    arena_drop(&set->arena);
    *set = (struct key_set){0};
}

bool key_set_add_secret(struct key_set *set, const char *secret, struct error *err) {
    const size_t size = strlen(secret);
    if (size < MIN_SECRET_BYTES)
        return error_set(err, "it has %zu bytes and needs at least %d; `openssl rand -hex 32` makes one", size,
                         MIN_SECRET_BYTES);
    cjose_jwk_t *jwk = cjose_jwk_create_oct_spec((const uint8_t *)secret, size, NULL);
    if (!jwk)
        return error_set(err, "cjose cannot use it as a key");
    LIST_ADD(&set->arena, set->keys, (struct key){NULL, HS256, jwk});
    return true;
}

static const char *text_member(const json_t *jwk, const char *name) {
    return json_string_value(json_object_get(jwk, name));
}

/* Empty if the member is absent or not base64url. */
static bytes binary_member(struct arena *arena, const json_t *jwk, const char *name) {
    const char *text = text_member(jwk, name);
    bytes decoded = {0};
    const size_t digits = text ? strspn(text, BASE64URL_DIGITS) : 0;
    if (!digits || text[digits + strspn(text + digits, "=")] ||
        !cjose_base64url_decode(text, digits, &decoded.data, &decoded.len, NULL))
        return (bytes){0};
    arena_defer(arena, cjose_get_dealloc(), decoded.data);
    return decoded;
}

static int bit_length(bytes number) {
    BIGNUM *value = BN_bin2bn(number.data, (int)number.len, NULL);
    const int bits = value ? BN_num_bits(value) : 0;
    BN_free(value);
    return bits;
}

/* Takes only the public members. Returns why it cannot, or NULL. */
static const char *import(struct key *key, const json_t *jwk) {
    SCOPED(arena) scratch = {0};
    if (key->algorithm == HS256) {
        const bytes secret = binary_member(&scratch, jwk, "k");
        if (secret.len < MIN_SECRET_BYTES)
            return "a secret needs at least 32 bytes";
        key->jwk = cjose_jwk_create_oct_spec(secret.data, secret.len, NULL);
    } else if (key->algorithm == RS256) {
        const bytes n = binary_member(&scratch, jwk, "n"), e = binary_member(&scratch, jwk, "e");
        if (bit_length(n) < MIN_RSA_BITS || bit_length(n) > MAX_RSA_BITS || bit_length(e) < 2)
            return "an RSA key needs 2048 to 8192 bits and an exponent above 1";
        key->jwk = cjose_jwk_create_RSA_spec(
            &(cjose_jwk_rsa_keyspec){.n = n.data, .nlen = n.len, .e = e.data, .elen = e.len}, NULL);
    } else {
        const bytes x = binary_member(&scratch, jwk, "x"), y = binary_member(&scratch, jwk, "y");
        if (g_strcmp0(text_member(jwk, "crv"), "P-256") != 0 || !x.len || !y.len ||
            MAX(x.len, y.len) > P256_COORDINATE_BYTES)
            return "an EC key must be a point on P-256";
        key->jwk = cjose_jwk_create_EC_spec(
            &(cjose_jwk_ec_keyspec){CJOSE_JWK_EC_P_256, .x = x.data, .xlen = x.len, .y = y.data, .ylen = y.len}, NULL);
    }
    return key->jwk ? NULL : "its numbers do not make a key";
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

static const char *why_unsuitable(const json_t *jwk, enum algorithm algorithm, bool may_hold_secrets) {
    if (algorithm == NO_ALGORITHM)
        return "its kty is not RSA, EC or oct";
    if (json_object_get(jwk, "alg") && algorithm_named(text_member(jwk, "alg")) != algorithm)
        return "its alg is not the one of RS256, ES256 and HS256 that suits its kty";
    if (json_object_get(jwk, "kid") && !text_member(jwk, "kid"))
        return "its kid is not a string";
    if (!is_for_verifying(jwk))
        return "its use or key_ops does not allow verifying";
    if (algorithm == HS256 && !may_hold_secrets)
        return "a secret that is published at a URL is no secret";
    return NULL;
}

bool key_set_add_jwks(struct key_set *set, bytes jwks, bool may_hold_secrets, struct error *err) {
    json_error_t syntax;
    json_auto_t *document = json_loadb((const char *)jwks.data, jwks.len, 0, &syntax);
    const json_t *keys = json_object_get(document, "keys");
    if (!document) /* jansson's own message quotes the text, which may be a secret */
        return error_set(err, "it is not JSON (line %d, column %d)", syntax.line, syntax.column);
    if (!json_is_array(keys))
        return error_set(err, "it is not a JWKS, which has the form {\"keys\": [...]}");
    if (json_array_size(keys) > MAX_KEYS)
        return error_set(err, "it has more than %d keys", MAX_KEYS);
    for (size_t i = 0; i < json_array_size(keys); i++) {
        const json_t *jwk = json_array_get(keys, i);
        const char *id = text_member(jwk, "kid");
        struct key key = {id ? arena_text(&set->arena, id) : NULL, algorithm_for_key_type(text_member(jwk, "kty"))};
        const char *reason = why_unsuitable(jwk, key.algorithm, may_hold_secrets);
        if (!reason)
            reason = import(&key, jwk);
        if (reason)
            LIST_ADD(&set->arena, set->skipped, (struct skipped_key){id ? key.id : "", reason});
        else
            LIST_ADD(&set->arena, set->keys, key);
    }
    return true;
}
