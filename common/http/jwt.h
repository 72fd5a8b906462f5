/* Makes a buyer's token as a shop's back end would: for the sample shop, and for `orderly token buyer`. */
#pragma once

#include "common/base/arena.h"
#include "common/base/error.h"

struct buyer_key {
    const char *secret;
    const char *issuer, *audience; /* "" for none */
};

/* An HS256 JWT in the arena, valid from now on; NULL on failure. */
const char *buyer_key_sign(const struct buyer_key *key, struct arena *arena, const char *buyer, int64_t lifetime,
                           struct error *err);
