/* The rules for what a buyer's token or a quote says, once its signature is known to be good. */
#pragma once

#include "common/domain/problem.h"
#include <jansson.h>

struct claim_condition {
    const char *name;
    const char *value; /* NULL asks only that the claim is there, and is not false */
    bool is_negated;
};

struct claim_rules {
    const char *issuer, *audience; /* "" accepts any */
    int64_t leeway;
    const char *groups_claim, *person_claim; /* "" for none */
    LIST(struct claim_condition) conditions;
};

struct identity {
    const char *buyer;
    const char *person; /* "" if the token names none */
    LIST(const char *) groups;
};

struct quote {
    const char *id;
    int64_t expires_at; /* it may have passed */
    json_t *order;
};

/* 1 to 255 characters, without control characters. Accepts NULL. */
bool is_buyer_id(const char *text);

MUST_CHECK bool claim_conditions_parse(struct arena *arena, const char *text, struct claim_rules *rules);

/* NULL or the Problem. What they find points into the claims. */
Problem *claims_check_token(struct arena *arena, const struct claim_rules *rules, const json_t *claims, int64_t now,
                            struct identity *identity);
Problem *claims_check_quote(struct arena *arena, const struct claim_rules *rules, const json_t *claims,
                            const char *buyer, int64_t now, struct quote *quote);
