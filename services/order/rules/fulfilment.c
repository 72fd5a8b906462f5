#include "common/domain/lines.h"
#include "services/order/rules/rules.h"

#include <inttypes.h>
#include <string.h>

static Problem *check_has_goods(const struct decision *decision) {
    const Order *order = decision->order;
    if (!order->paid_at || order->status == ORDER__STATUS__REFUNDING || order->status == ORDER__STATUS__REFUNDED ||
        order->n_shipments || order_has_unsent_units(order))
        return NULL;
    return PROBLEM(decision->arena, NOTHING_TO_SHIP, "Every unit of the order has been cancelled.");
}

static Problem *check_may_leave(const struct decision *decision, bool force) {
    if (!force && order_disputed_amount(decision->order) > 0)
        return PROBLEM(decision->arena, DISPUTED,
                       "The buyer's bank has disputed the payment. With force, it ships all the same.");
    return check_has_goods(decision);
}

Problem *order_prepare(struct decision *decision, bool force) {
    Problem *problem = check_may_leave(decision, force);
    if (problem)
        return problem;
    if (decision_allows(decision, ON_PREPARE))
        decision_change_status(decision, ON_PREPARE);
    return decision->order->status == ORDER__STATUS__SHIPPING ? NULL : decision_forbids(decision, "prepared");
}

/* What a parcel takes if its units are not named. */
static int64_t units_to_ship(const Order *order, const Line *line) {
    return line->unsent - units_requested(order, line);
}

static bool has_units_to_ship(const Order *order) {
    EACH_IN (line, order, lines)
        if (units_to_ship(order, line) > 0)
            return true;
    return false;
}

bool units_are_same(Units *const *first, size_t first_count, Units *const *second, size_t second_count) {
    size_t matches = 0;
    for (size_t i = 0; i < first_count; i++)
        for (size_t k = 0; k < second_count; k++)
            matches += strcmp(first[i]->sku, second[k]->sku) == 0 && first[i]->quantity == second[k]->quantity;
    return matches == first_count && matches == second_count;
}

/* A parcel is known by its tracking number, which is what makes shipping safe to repeat. */
static bool is_repeat(const Order *order, const ShipOrder *request) {
    EACH_IN (shipment, order, shipments)
        if (strcmp(shipment->carrier, request->carrier) == 0 &&
            strcmp(shipment->tracking_number, request->tracking_number) == 0 &&
            (request->n_lines ? units_are_same(shipment->lines, shipment->n_lines, request->lines, request->n_lines)
                              : !has_units_to_ship(order)))
            return true;
    return false;
}

static bool is_being_fulfilled(const Order *order) {
    return order->status >= ORDER__STATUS__PAID && order->status <= ORDER__STATUS__COMPLETED;
}

/* With 1.0.0, an order whose last units were refunded became `shipped` only by one more call. */
static bool is_closing_call(const Order *order, const ShipOrder *request) {
    bool has_cancelled = false;
    EACH_IN (line, order, lines)
        has_cancelled |= line->cancelled > 0;
    return !request->n_lines && has_cancelled && order->n_shipments && is_being_fulfilled(order) &&
           !order_has_unsent_units(order);
}

static Problem *check_units(const struct decision *decision, const ShipOrder *request) {
    const Order *order = decision->order;
    bool has_all_left = true;
    EACH_IN (line, order, lines)
        has_all_left &= units_perhaps_unsent(order, line) == 0;
    if (!is_being_fulfilled(order) || has_all_left)
        return decision_forbids(decision, "shipped");
    if (!request->n_lines && !has_units_to_ship(order))
        return PROBLEM(decision->arena, ILLEGAL_TRANSITION, "The unsent units wait for a decision on their refund.");
    EACH_IN (units, request, lines) {
        const Line *line = lines_find(order->lines, order->n_lines, units->sku);
        if (!line)
            return no_such_line(decision->arena, units->sku);
        const int64_t left = units_perhaps_unsent(order, line) - units_requested(order, line);
        if (units->quantity < 1 || units->quantity > left)
            return problem_in_field(decision->arena, "lines",
                                    "ask for %" PRId64 " of %s, but %" PRId64 " are left to ship", units->quantity,
                                    units->sku, left);
    }
    return decision_check_size(decision);
}

static void add_shipment(struct decision *decision, const ShipOrder *request) {
    Order *order = decision->order;
    Shipment *shipment =
        PB_NEW(decision->arena, Shipment, .id = arena_printf(decision->arena, "%zu", order->n_shipments + 1),
               .carrier = request->carrier, .tracking_number = request->tracking_number, .lines = request->lines,
               .n_lines = request->n_lines, .shipped_at = decision->now);
    EACH_IN (line, order, lines)
        if (!request->n_lines && units_to_ship(order, line) > 0)
            PB_ADD(decision->arena, shipment, lines,
                   PB_NEW(decision->arena, Units, .sku = line->sku, .quantity = units_to_ship(order, line)));
    PB_ADD(decision->arena, order, shipments, shipment);
    decision_touch(decision);
    decision_emit(decision, "order.shipment_added")->shipment = shipment;
}

Problem *order_ship(struct decision *decision, const ShipOrder *request) {
    if (!is_repeat(decision->order, request) && !is_closing_call(decision->order, request)) {
        Problem *problem = check_may_leave(decision, request->force);
        if (!problem)
            problem = check_units(decision, request);
        if (problem)
            return problem;
        if (decision_allows(decision, ON_PREPARE))
            decision_change_status(decision, ON_PREPARE);
        add_shipment(decision, request);
        order_recount(decision->order);
        decision_send(decision, order_settlement(decision->arena, decision->order, true, decision->now));
    }
    order_review_status(decision);
    return NULL;
}

Problem *order_complete(struct decision *decision) {
    if (decision_allows(decision, ON_COMPLETE))
        decision_change_status(decision, ON_COMPLETE);
    return decision->order->status == ORDER__STATUS__COMPLETED ? NULL : decision_forbids(decision, "completed");
}
