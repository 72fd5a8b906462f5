/* The keys of one source. */
#pragma once

#include "common/base/error.h"
#include "services/gateway/auth/key.h"

enum { MAX_KEYS = 64 };

struct skipped_key {
    const char *id, *reason;
};

/* Starts as {0}. */
struct key_set {
    struct arena arena;
    LIST(struct key) keys;
    LIST(struct skipped_key) skipped;
};

void key_set_drop(struct key_set *set);
MUST_CHECK bool key_set_add_secret(struct key_set *set, const char *secret, struct error *err);
/* Keys that are weak or meant for something else are skipped, as RFC 7517 asks. */
MUST_CHECK bool key_set_add_jwks(struct key_set *set, bytes jwks, bool may_hold_secrets, struct error *err);
