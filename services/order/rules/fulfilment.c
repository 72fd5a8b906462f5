#include "common/domain/lines.h"
#include "services/order/rules/rules.h"

#include <inttypes.h>
#include <string.h>

Problem *order_prepare(struct decision *decision) {
    if (decision_allows(decision, ON_PREPARE))
        decision_change_status(decision, ON_PREPARE);
    return decision->order->status == ORDER__STATUS__SHIPPING ? NULL : decision_forbids(decision, "prepared");
}

/* Units that were refunded need not leave. */
static int64_t units_to_ship(const Order *order, const Line *line) {
    return MAX(line->quantity - units_shipped(order, line) - units_refunded(order, line), 0);
}

static bool has_all_left(const Order *order) {
    EACH_IN (line, order, lines)
        if (units_to_ship(order, line) > 0)
            return false;
    return true;
}

static bool has_same_units(const Shipment *shipment, const ShipOrder *request) {
    size_t matches = 0;
    EACH_IN (sent, shipment, lines)
        EACH_IN (asked, request, lines)
            matches += strcmp(sent->sku, asked->sku) == 0 && sent->quantity == asked->quantity;
    return matches == shipment->n_lines && matches == request->n_lines;
}

/* A parcel is known by its tracking number, which is what makes shipping safe to repeat. */
static bool is_repeat(const Order *order, const ShipOrder *request) {
    EACH_IN (shipment, order, shipments)
        if (strcmp(shipment->carrier, request->carrier) == 0 &&
            strcmp(shipment->tracking_number, request->tracking_number) == 0 &&
            (request->n_lines ? has_same_units(shipment, request) : has_all_left(order)))
            return true;
    return false;
}

static Problem *check_units(const struct decision *decision, const ShipOrder *request) {
    const Order *order = decision->order;
    EACH_IN (units, request, lines) {
        const Line *line = lines_find(order->lines, order->n_lines, units->sku);
        if (!line)
            return problem_in_field(decision->arena, "lines", "name %s, which is not in the order", units->sku);
        /* A refund may be for units that had left. Any beyond those had not, and may have been sold again. */
        const int64_t unshipped = line->quantity - MAX(units_shipped(order, line), units_refunded(order, line));
        if (units->quantity < 1 || units->quantity > unshipped)
            return problem_in_field(decision->arena, "lines",
                                    "ask for %" PRId64 " of %s, but %" PRId64 " are left to ship", units->quantity,
                                    units->sku, unshipped);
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
    decision_emit(decision, "order.shipment_added");
}

static bool may_ship(const struct decision *decision) {
    const Order *order = decision->order;
    if (order->status == ORDER__STATUS__SHIPPED || order->status == ORDER__STATUS__COMPLETED)
        return !has_all_left(order); /* units stayed behind for a refund that has failed since */
    return decision_allows(decision, ON_PREPARE) || decision_allows(decision, ON_ALL_SHIPPED);
}

Problem *order_ship(struct decision *decision, const ShipOrder *request) {
    Order *order = decision->order;
    if (!is_repeat(order, request)) {
        Problem *problem = may_ship(decision) ? check_units(decision, request) : decision_forbids(decision, "shipped");
        if (problem)
            return problem;
        if (decision_allows(decision, ON_PREPARE))
            decision_change_status(decision, ON_PREPARE);
        add_shipment(decision, request);
    }
    if (decision_allows(decision, ON_ALL_SHIPPED) && has_all_left(order)) {
        order->completes_at = decision->now + decision->policy->complete_after;
        decision_change_status(decision, ON_ALL_SHIPPED);
        order_set_timer(decision);
    }
    return NULL;
}

Problem *order_complete(struct decision *decision) {
    if (decision_allows(decision, ON_COMPLETE))
        decision_change_status(decision, ON_COMPLETE);
    return decision->order->status == ORDER__STATUS__COMPLETED ? NULL : decision_forbids(decision, "completed");
}
