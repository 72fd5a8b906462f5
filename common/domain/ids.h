/* Order ids, and the shards that they and buyers belong to. None of this may ever change. */
#pragma once

#include "common/base/arena.h"
#include "common/base/bytes.h"

enum { SHARD_COUNT = 64, KEY_DIGEST_BYTES = 16 };

/* A set of shards is a uint64_t. */
#define SHARD_BIT(shard) (UINT64_C(1) << (shard))
#define ALL_SHARDS UINT64_MAX

/* The first byte of the SHA-256 of the buyer's UTF-8 text, modulo 64. */
unsigned shard_of_buyer(const char *buyer);

/* 41 bits of milliseconds since 2026-01-01T00:00:00Z, 6 of shard, 16 of sequence. Times outside that range give the
 * nearest id, so that any time can bound a search. */
uint64_t order_id_make(int64_t time, unsigned shard, int64_t sequence);
unsigned order_id_shard(uint64_t id);

/* Reads an id as the API writes it: decimal, from 1 to 2^63 - 1. */
bool id_parse(const char *text, uint64_t *id);
const char *id_format(struct arena *arena, uint64_t id);

/* The number under which a SKU is announced. */
uint64_t sku_id(const char *sku);
uint64_t sale_key(const char *sale);

/* What is stored in place of an idempotency key. */
bytes key_digest(struct arena *arena, const char *key);
/* The same for a quote's jti, which no Idempotency-Key can collide with. */
bytes quote_digest(struct arena *arena, const char *id);

/* The `typ` of a quote's JWS. */
#define QUOTE_TYPE "orderly-quote+jwt"
