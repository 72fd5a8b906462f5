/* Signing a JSON Web Token with a shared secret. */
#pragma once

#include "common/base/error.h"
#include "common/base/hmac.h"

#include <jansson.h>

struct jwt_key {
    const char *secret;
    const char *issuer, *audience; /* "" for none */
};

/* Appends an HS256 JWS whose header has that `typ`. */
void jws_append(GString *out, struct hmac *key, const char *type, bytes claims);

/* A JWT in the arena, valid from now on; NULL on failure. Takes the reference to `more_claims`, which may be NULL. */
const char *jwt_sign(const struct jwt_key *key, struct arena *arena, const char *subject, int64_t lifetime,
                     json_t *more_claims, struct error *err);
/* The same with another `typ`. */
const char *jwt_sign_typed(const struct jwt_key *key, struct arena *arena, const char *type, const char *subject,
                           int64_t lifetime, json_t *more_claims, struct error *err);
