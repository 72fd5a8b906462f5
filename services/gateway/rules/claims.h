/* The rules for what a buyer's token says, once its signature is known to be good. */
#pragma once

#include "common/domain/problem.h"

struct claim_rules {
    const char *issuer, *audience; /* "" accepts any */
    int64_t leeway;
};

/* 1 to 255 characters, without control characters. Accepts NULL. */
bool is_buyer_id(const char *text);

/* NULL and *buyer (in the arena), or the Problem. */
Problem *claims_check(struct arena *arena, const struct claim_rules *rules, bytes payload, int64_t now,
                      const char **buyer);
