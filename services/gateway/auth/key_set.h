/* Keys that verify signatures. Each serves exactly one algorithm, so a token cannot choose how a key is used. */
#pragma once

#include "common/base/arena.h"
#include "common/base/bytes.h"

#include <cjose/cjose.h>

/* cjose aborts on a misplaced '=', so it is given nothing but these. */
#define BASE64URL_DIGITS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-_"

enum algorithm { NO_ALGORITHM, HS256, RS256, ES256 };
enum { MIN_SECRET_BYTES = 32, MAX_KEYS = 64 };

struct key {
    const char *id; /* NULL if it has none */
    enum algorithm algorithm;
    cjose_jwk_t *jwk;
};

struct skipped_key {
    const char *id, *reason;
};

/* Starts as {0}. */
struct key_set {
    struct arena arena;
    LIST(struct key) keys;
    LIST(struct skipped_key) skipped;
};

/* NO_ALGORITHM for NULL and for any name that is not allowed. */
enum algorithm algorithm_named(const char *name);

void key_set_drop(struct key_set *set);
MUST_CHECK bool key_set_add_secret(struct key_set *set, const char *secret, struct error *err);
/* Keys that are weak or meant for something else are skipped, as RFC 7517 asks. */
MUST_CHECK bool key_set_add_jwks(struct key_set *set, bytes jwks, bool may_hold_secrets, struct error *err);
