/* Checks a buyer's token against the keys of every source. */
#pragma once

#include "services/gateway/auth/key_source.h"
#include "services/gateway/rules/claims.h"

enum { MAX_TOKEN_LENGTH = 8192, MAX_KEY_SOURCES = 3 };

struct verifier {
    const char *secret, *jwks_file, *jwks_url, *jwks_ca_file; /* "" if not set */
    int64_t jwks_refresh;
    struct claim_rules claims;

    struct key_source sources[MAX_KEY_SOURCES];
    size_t source_count;
};

/* Loads the secret and the file. The URL is left to the first refresh, so that its outage does not stop a start. */
MUST_CHECK bool verifier_open(struct verifier *verifier, struct error *err);
void verifier_drop(struct verifier *verifier);

/* NULL and *buyer (in the arena), or the Problem. For one thread at a time. */
Problem *verifier_check(struct verifier *verifier, struct arena *arena, const char *token, int64_t now,
                        const char **buyer);
