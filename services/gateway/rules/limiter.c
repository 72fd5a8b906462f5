#include "services/gateway/rules/limiter.h"

int64_t bucket_take(int64_t *full_at, struct rate rate, int64_t now) {
    const int64_t full_after_taking = (*full_at > now ? *full_at : now) + rate.interval;
    const int64_t wait = full_after_taking - now - rate.burst * rate.interval;
    if (wait > 0)
        return wait;
    *full_at = full_after_taking;
    return 0;
}

int64_t limiter_take(struct limiter *limiter, uint64_t key, struct rate rate, int64_t now) {
    struct limiter_slot *set = limiter->sets[key % LIMITER_SETS], *fullest = set;
    for (struct limiter_slot *slot = set; slot < set + LIMITER_WAYS; slot++) {
        if (slot->key == key)
            return bucket_take(&slot->full_at, rate, now);
        if (slot->full_at < fullest->full_at)
            fullest = slot;
    }
    *fullest = (struct limiter_slot){.key = key};
    return bucket_take(&fullest->full_at, rate, now);
}
