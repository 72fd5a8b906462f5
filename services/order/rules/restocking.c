/* Puts refunded units back on sale. */
#include "common/domain/lines.h"
#include "common/domain/problem.h"
#include "services/order/rules/rules.h"
#include <inttypes.h>

static void restock_units(struct decision *decision, Units *const *lines, size_t count) {
    const Order *order = decision->order;
    for (size_t i = 0; i < count; i++)
        lines_find(order->lines, order->n_lines, lines[i]->sku)->restocked += lines[i]->quantity - lines[i]->restocked;
    order_recount(decision->order);
    decision_settle_stock(decision, true);
}

void order_restock_refund(struct decision *decision, const Refund *refund) {
    if (refund->restock && refund->n_lines)
        restock_units(decision, refund->lines, refund->n_lines);
}

static Problem *check_units(const struct decision *decision, const RestockUnits *request) {
    const Order *order = decision->order;
    EACH_IN (units, request, lines) {
        const Line *line = lines_find(order->lines, order->n_lines, units->sku);
        if (!line)
            return no_such_line(decision->arena, units->sku);
        const int64_t left = order->paid_at ? units_to_restock(order, line) : 0;
        if (units->quantity >= 1 && units->quantity <= left)
            continue;
        Problem *problem = PROBLEM(decision->arena, RESTOCK_EXCEEDS_REFUND,
                                   "Only %" PRId64 " of %s are refunded and left to restock.", left, line->sku);
        problem->sku = line->sku;
        return problem;
    }
    return decision_check_size(decision);
}

Problem *order_restock(struct decision *decision, const RestockUnits *request, Restock **restock) {
    Order *order = decision->order;
    EACH_IN (earlier, order, restocks) {
        if (request->key_digest.len && bytes_equal(earlier->key_digest, request->key_digest)) {
            *restock = earlier;
            return earlier->fingerprint == request->fingerprint ? NULL : problem_key_reused(decision->arena);
        }
    }
    Problem *problem = check_units(decision, request);
    if (problem)
        return problem;
    *restock =
        PB_NEW(decision->arena, Restock, .id = arena_printf(decision->arena, "%zu", order->n_restocks + 1),
               .lines = request->lines, .n_lines = request->n_lines, .reason = request->reason,
               .created_at = decision->now, .key_digest = request->key_digest, .fingerprint = request->fingerprint);
    PB_ADD(decision->arena, order, restocks, *restock);
    restock_units(decision, request->lines, request->n_lines);
    decision_touch(decision);
    decision_emit(decision, "order.restocked");
    return NULL;
}
