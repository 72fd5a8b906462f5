/* RSA keys as providers hand them out, and signatures by PKCS #1 v1.5 with SHA-256, in base64.
 * A setting may hold PEM, also with its line breaks written "\n", or bare base64. Errors name the setting. */
#pragma once

#include "common/base/arena.h"
#include "common/base/bytes.h"

#include <openssl/x509.h>

struct public_key {
    EVP_PKEY *key;
    X509 *certificate; /* NULL if it came without one */
};
typedef LIST(struct public_key) public_key_list;

/* PKCS #8 or PKCS #1. NULL on failure. */
EVP_PKEY *rsa_read_private_key(struct arena *arena, const char *setting, const char *text, struct error *err);
/* One or more public keys and certificates, of any algorithm. */
MUST_CHECK bool rsa_read_public_keys(struct arena *arena, const char *setting, const char *text, public_key_list *keys,
                                     struct error *err);
/* The keys that a provider signs with. The authorities in a chain are left out, and our own key is an error. */
MUST_CHECK bool rsa_read_trusted_keys(struct arena *arena, const char *setting, const char *text, const EVP_PKEY *ours,
                                      public_key_list *keys, struct error *err);

/* When the last of them stops being valid; INT64_MAX if one is a bare key. */
int64_t rsa_keys_expire_at(public_key_list keys);

const char *rsa_sign(struct arena *arena, EVP_PKEY *key, const char *message);
MUST_CHECK bool rsa_verify(EVP_PKEY *key, bytes message, const char *signature);
