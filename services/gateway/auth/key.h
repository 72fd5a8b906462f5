/* A key that verifies signatures. It serves exactly one algorithm, so a token cannot choose how it is used. */
#pragma once

#include "common/base/hmac.h"

#include <jansson.h>
#include <openssl/types.h>

enum algorithm { NO_ALGORITHM, HS256, RS256, ES256, ES384, EDDSA, ALGORITHM_COUNT };
#define ALGORITHM_NAMES "HS256, RS256, ES256, ES384 or EdDSA"
enum { MIN_SECRET_BYTES = 32 };

struct key {
    const char *id; /* NULL if it has none */
    enum algorithm algorithm;
    struct hmac *secret; /* one of these two */
    EVP_PKEY *public_key;
};

/* NO_ALGORITHM for NULL and for any name that is not allowed. */
enum algorithm algorithm_named(const char *name);

/* Takes only the public members of the JWK, into the arena. Returns why it cannot, or NULL. */
const char *key_import(struct arena *arena, struct key *key, const json_t *jwk, bool may_be_secret);

bool key_verifies(const struct key *key, bytes content, bytes signature);
