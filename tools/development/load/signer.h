/* Makes HS256 tokens for numbered buyers, in about a microsecond each. */
#pragma once

#include "common/base/arena.h"

struct token_terms {
    const char *secret;
    const char *issuer, *audience; /* "" leaves the claim out */
    const char *buyer_prefix;      /* needs no escaping in JSON */
    int64_t expires_at;
};

/* Lives as long as the arena. */
struct signer *signer_new(struct arena *arena, const struct token_terms *terms);
/* Appends the token of the buyer whose name is the prefix followed by the number. */
void signer_append(struct signer *signer, GString *out, int64_t number);
