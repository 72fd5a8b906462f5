/* Signing a JSON Web Token with a shared secret. */
#pragma once

#include "common/base/arena.h"

struct jwt_key {
    const char *secret;
    const char *issuer, *audience; /* "" for none */
};

/* An HS256 JWT in the arena, valid from now on; NULL on failure. */
const char *jwt_sign(const struct jwt_key *key, struct arena *arena, const char *subject, int64_t lifetime,
                     struct error *err);
