#include "common/domain/sale.h"

#include "common/domain/problem.h"

#include <inttypes.h>

Problem *sale_check_open(struct arena *arena, const Sku *sku, int64_t now) {
    if (sku->sale_ends_at && now >= sku->sale_ends_at)
        return PROBLEM(arena, NOT_ON_SALE, "The sale of %s ended at %s.", sku->sku,
                       time_format(sku->sale_ends_at).text);
    if (now < sku->sale_starts_at)
        return PROBLEM(arena, NOT_ON_SALE, "The sale of %s starts at %s.", sku->sku,
                       time_format(sku->sale_starts_at).text);
    return sku->paused ? PROBLEM(arena, NOT_ON_SALE, "The sale of %s is paused.", sku->sku) : NULL;
}

Problem *sale_check_stock(struct arena *arena, const Sku *sku, int64_t quantity) {
    if (quantity <= sku->available)
        return NULL;
    Problem *problem = sku->available == 0
                           ? PROBLEM(arena, SOLD_OUT, "%s is sold out.", sku->sku)
                           : PROBLEM(arena, SOLD_OUT, "%s has only %" PRId64 " left.", sku->sku, sku->available);
    problem->may_return = quantity <= sku->available + sku->reserved;
    return problem;
}
