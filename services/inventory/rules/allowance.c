/* A sale's limits on one buyer, counted from their holds. */
#include "common/domain/problem.h"
#include "services/inventory/rules/sales.h"

#include <inttypes.h>
#include <string.h>

static bool is_last_of_order(const struct hold *hold) {
    for (const struct hold *other = hold->next_of_holder; other; other = other->next_of_holder)
        if (other->order_id == hold->order_id)
            return false;
    return true;
}

struct allowance allowance_of(const struct locked_stock *locked, const Sale *sale, struct holder holder) {
    if (!sale->limit_per_buyer && !sale->attempts_per_buyer)
        return (struct allowance){INT64_MAX, true};
    const struct entry *entry = entry_of_holder(locked, holder);
    int64_t units = 0, attempts = entry ? entry->entry->attempts : 0;
    for (const struct hold *hold = holds_of_holder(locked, holder); hold; hold = hold->next_of_holder) {
        if (hold->state != HOLD_RELEASED)
            units += hold->quantity - hold->restocked;
        else if (hold->holder.sale_id) /* only an abandoned one keeps its holder */
            attempts += is_last_of_order(hold);
    }
    return (struct allowance){sale->limit_per_buyer ? MAX(sale->limit_per_buyer - units, 0) : INT64_MAX,
                              !sale->attempts_per_buyer || attempts < sale->attempts_per_buyer};
}

Problem *allowance_check(struct arena *arena, const Sale *sale, struct allowance allowance, int64_t units) {
    if (!allowance.has_attempts)
        return PROBLEM(arena, TOO_MANY_ATTEMPTS,
                       "A buyer may let %" PRId64 " orders or offers go in this sale, and you have.",
                       sale->attempts_per_buyer);
    if (units > allowance.units)
        return PROBLEM(arena, LIMIT_EXCEEDED,
                       "A buyer may have %" PRId64 " in this sale; you may have %" PRId64 " more.",
                       sale->limit_per_buyer, allowance.units);
    return NULL;
}
