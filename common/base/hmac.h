/* HMAC-SHA256 under a key that is used many times. Preparing a key costs more than signing a short text. */
#pragma once

#include "common/base/arena.h"
#include "common/base/bytes.h"

/* Lives as long as the arena. One thread at a time may use it. */
struct hmac *hmac_new(struct arena *arena, bytes key);
struct digest hmac_of(struct hmac *hmac, bytes data);
