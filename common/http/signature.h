/* Signing and verifying by the Standard Webhooks specification, in its symmetric scheme "v1". */
#pragma once

#include "common/base/arena.h"
#include "common/base/bytes.h"

enum { WEBHOOK_MAX_KEYS = 4, WEBHOOK_MIN_KEY_BYTES = 24, WEBHOOK_MAX_KEY_BYTES = 64, WEBHOOK_MAX_ID_BYTES = 255 };

/* More than one while a secret is being rotated. */
struct webhook_keys {
    size_t count;
    struct webhook_key {
        size_t size;
        uint8_t data[WEBHOOK_MAX_KEY_BYTES];
    } at[WEBHOOK_MAX_KEYS];
};

/* The headers webhook-id, webhook-timestamp and webhook-signature, each NULL if absent, and the raw body. */
struct webhook {
    const char *id, *timestamp, *signature;
    bytes body;
};

/* Reads "whsec_…" secrets that are separated by commas. The error quotes none of them. */
MUST_CHECK bool webhook_keys_parse(struct webhook_keys *keys, const char *secrets, struct error *err);

/* Signs with every key. */
struct webhook webhook_sign(struct arena *arena, const struct webhook_keys *keys, const char *id, bytes body,
                            int64_t now);
/* Whether any of the keys signed it, within five minutes of `now`. */
MUST_CHECK bool webhook_verify(const struct webhook_keys *keys, const struct webhook *webhook, int64_t now,
                               struct error *err);
