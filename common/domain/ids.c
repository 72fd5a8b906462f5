#include "common/domain/ids.h"

#include "common/base/clock.h"

#include <inttypes.h>
#include <string.h>

#define ID_EPOCH SECONDS(1767225600)
enum { TIME_BITS = 41, SHARD_BITS = 6, SEQUENCE_BITS = 16 };

unsigned shard_of_buyer(const char *buyer) {
    return digest_of(buyer, strlen(buyer)).data[0] % SHARD_COUNT;
}

uint64_t order_id_make(int64_t time, unsigned shard, int64_t sequence) {
    const uint64_t age = (uint64_t)CLAMP(time - ID_EPOCH, 0, (INT64_C(1) << TIME_BITS) - 1);
    return (age << SHARD_BITS | shard) << SEQUENCE_BITS | ((uint64_t)sequence & ((1U << SEQUENCE_BITS) - 1));
}

unsigned order_id_shard(uint64_t id) {
    return (unsigned)(id >> SEQUENCE_BITS) % SHARD_COUNT;
}

bool id_parse(const char *text, uint64_t *id) {
    return g_ascii_string_to_unsigned(text, 10, 1, INT64_MAX, id, NULL);
}

const char *id_format(struct arena *arena, uint64_t id) {
    return arena_printf(arena, "%" PRIu64, id);
}

uint64_t sku_id(const char *sku) {
    return digest_prefix(digest_of(sku, strlen(sku)));
}

uint64_t sale_key(const char *sale) {
    return ~sku_id(sale);
}

bytes key_digest(struct arena *arena, const char *key) {
    const struct digest digest = digest_of(key, strlen(key));
    return BYTES(arena_copy(arena, digest.data, KEY_DIGEST_BYTES), KEY_DIGEST_BYTES);
}

bytes quote_digest(struct arena *arena, const char *id) {
    return key_digest(arena, arena_printf(arena, "quote\n%s", id));
}
