#include "services/payment-callback/providers/rsa.h"
#include "common/base/clock.h"

#include <openssl/err.h>
#include <openssl/x509v3.h>
#include <string.h>

enum { MIN_KEY_BITS = 2048 };

static void release_key(void *key) {
    EVP_PKEY_free(key);
}

static void release_certificate(void *certificate) {
    X509_free(certificate);
}

/* The DER of every object in the text, one after another. GLib's decoder skips white space and commas. */
static bytes der_of(struct arena *arena, const char *text) {
    g_autoptr(GRegex) armour = g_regex_new("-----(BEGIN|END) [A-Z ]+-----|\\\\[rn]", G_REGEX_RAW, 0, NULL);
    g_autofree char *base64 = g_regex_replace_literal(armour, text, -1, 0, "", 0, NULL);
    bytes der;
    der.data = arena_defer(arena, g_free, g_base64_decode(base64, &der.len));
    return der;
}

static bool is_strong(const char *setting, const EVP_PKEY *key, struct error *err) {
    return (EVP_PKEY_is_a(key, "RSA") && EVP_PKEY_get_bits(key) >= MIN_KEY_BITS) ||
           error_set(err, "%s must be RSA of at least %d bits", setting, MIN_KEY_BITS);
}

static bool refuse(const char *setting, const char *text, const char *form, struct error *err) {
    if (!*text)
        return error_set(err, "%s is not set. It is %s", setting, form);
    if (g_file_test(text, G_FILE_TEST_EXISTS))
        return error_set(err, "%s holds the name of a file. Give that as %s_FILE", setting, setting);
    return error_set(err, "%s must be %s, as PEM or bare base64", setting, form);
}

EVP_PKEY *rsa_read_private_key(struct arena *arena, const char *setting, const char *text, struct error *err) {
    const bytes der = der_of(arena, text);
    const uint8_t *at = der.data;
    EVP_PKEY *key = arena_defer(arena, release_key, d2i_AutoPrivateKey(NULL, &at, (long)der.len));
    ERR_clear_error();
    if (!key)
        refuse(setting, text, "an RSA private key without a password", err);
    return key && is_strong(setting, key, err) ? key : NULL;
}

/* Each d2i function moves `at` only if it succeeds. */
static struct public_key take_public_key(struct arena *arena, const uint8_t **at, long size) {
    X509 *certificate = arena_defer(arena, release_certificate, d2i_X509(NULL, at, size));
    if (certificate)
        return (struct public_key){X509_get0_pubkey(certificate), certificate};
    EVP_PKEY *key = d2i_PUBKEY(NULL, at, size);
    return (struct public_key){
        arena_defer(arena, release_key, key ? key : d2i_PublicKey(EVP_PKEY_RSA, NULL, at, size))};
}

bool rsa_read_public_keys(struct arena *arena, const char *setting, const char *text, public_key_list *keys,
                          struct error *err) {
    const bytes der = der_of(arena, text);
    const uint8_t *at = der.data;
    do {
        const struct public_key key = take_public_key(arena, &at, (long)der.len - (at - der.data));
        ERR_clear_error();
        if (!key.key && !key.certificate)
            return refuse(setting, text, "one or more public keys or certificates", err);
        LIST_ADD(arena, *keys, key);
    } while (at < der.data + der.len);
    return true;
}

bool rsa_read_trusted_keys(struct arena *arena, const char *setting, const char *text, const EVP_PKEY *ours,
                           public_key_list *keys, struct error *err) {
    public_key_list all = {0};
    if (!rsa_read_public_keys(arena, setting, text, &all, err))
        return false;
    EACH (it, all) {
        if (it->certificate && (X509_get_extension_flags(it->certificate) & EXFLAG_CA))
            continue;
        if (!is_strong(setting, it->key, err))
            return false;
        if (EVP_PKEY_eq(it->key, ours) == 1)
            return error_set(err, "%s holds the public half of your own key, but must hold the provider's", setting);
        LIST_ADD(arena, *keys, *it);
    }
    return keys->count > 0 || error_set(err, "%s holds only the certificates of authorities", setting);
}

int64_t rsa_keys_expire_at(public_key_list keys) {
    int64_t latest = 0;
    EACH (it, keys) {
        struct tm end;
        if (!it->certificate || ASN1_TIME_to_tm(X509_get0_notAfter(it->certificate), &end) != 1)
            return INT64_MAX;
        latest = MAX(latest, SECONDS(timegm(&end)));
    }
    return latest;
}

const char *rsa_sign(struct arena *arena, EVP_PKEY *key, const char *message) {
    size_t size = (size_t)EVP_PKEY_get_size(key);
    uint8_t *signature = arena_alloc(arena, size);
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    if (!context || EVP_DigestSignInit(context, NULL, EVP_sha256(), NULL, key) != 1 ||
        EVP_DigestSign(context, signature, &size, (const uint8_t *)message, strlen(message)) != 1)
        g_error("OpenSSL could not sign");
    EVP_MD_CTX_free(context);
    return arena_defer(arena, g_free, g_base64_encode(signature, size));
}

bool rsa_verify(EVP_PKEY *key, bytes message, const char *signature) {
    size_t size = 0;
    g_autofree uint8_t *decoded = g_base64_decode(signature, &size);
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    const bool is_signed = context && EVP_DigestVerifyInit(context, NULL, EVP_sha256(), NULL, key) == 1 &&
                           EVP_DigestVerify(context, decoded, size, message.data, message.len) == 1;
    EVP_MD_CTX_free(context);
    ERR_clear_error(); /* libcurl and libpq read this thread's errors */
    return is_signed;
}
