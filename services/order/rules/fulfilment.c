#include "common/domain/lines.h"
#include "services/order/rules/rules.h"
#include "services/order/rules/shares.h"

#include <inttypes.h>
#include <string.h>

Problem *order_prepare(struct step *step) {
    if (step_allows(step, ON_PREPARE))
        step_move(step, ON_PREPARE);
    return step->order->status == ORDER__STATUS__SHIPPING ? NULL : step_forbids(step, "prepared");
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

static Problem *check_units(const struct step *step, const ShipOrder *request) {
    const Order *order = step->order;
    EACH_IN (units, request, lines) {
        const Line *line = lines_find(order->lines, order->n_lines, units->sku);
        if (!line)
            return problem_in_field(step->arena, "lines", "name %s, which is not in the order", units->sku);
        /* A refund may be for units that had left. Any beyond those had not, and may have been sold again. */
        const int64_t unshipped = line->quantity - MAX(units_shipped(order, line), units_refunded(order, line));
        if (units->quantity < 1 || units->quantity > unshipped)
            return problem_in_field(step->arena, "lines", "ask for %" PRId64 " of %s, but %" PRId64 " are left to ship",
                                    units->quantity, units->sku, unshipped);
    }
    return step_check_size(step);
}

static void add_shipment(struct step *step, const ShipOrder *request) {
    Order *order = step->order;
    Shipment *shipment = PB_NEW(step->arena, Shipment, .id = arena_printf(step->arena, "%zu", order->n_shipments + 1),
                                .carrier = request->carrier, .tracking_number = request->tracking_number,
                                .lines = request->lines, .n_lines = request->n_lines, .shipped_at = step->now);
    EACH_IN (line, order, lines)
        if (!request->n_lines && units_to_ship(order, line) > 0)
            PB_ADD(step->arena, shipment, lines,
                   PB_NEW(step->arena, Units, .sku = line->sku, .quantity = units_to_ship(order, line)));
    PB_ADD(step->arena, order, shipments, shipment);
    step_touch(step);
    step_emit(step, "order.shipment_added");
}

static bool may_ship(const struct step *step) {
    const Order *order = step->order;
    if (order->status == ORDER__STATUS__SHIPPED || order->status == ORDER__STATUS__COMPLETED)
        return !has_all_left(order); /* units stayed behind for a refund that has failed since */
    return step_allows(step, ON_PREPARE) || step_allows(step, ON_ALL_SHIPPED);
}

Problem *order_ship(struct step *step, const ShipOrder *request) {
    Order *order = step->order;
    if (!is_repeat(order, request)) {
        Problem *problem = may_ship(step) ? check_units(step, request) : step_forbids(step, "shipped");
        if (problem)
            return problem;
        if (step_allows(step, ON_PREPARE))
            step_move(step, ON_PREPARE);
        add_shipment(step, request);
    }
    if (step_allows(step, ON_ALL_SHIPPED) && has_all_left(order)) {
        order->completes_at = step->now + step->policy->complete_after;
        step_move(step, ON_ALL_SHIPPED);
        order_set_timer(step);
    }
    return NULL;
}

Problem *order_complete(struct step *step) {
    if (step_allows(step, ON_COMPLETE))
        step_move(step, ON_COMPLETE);
    return step->order->status == ORDER__STATUS__COMPLETED ? NULL : step_forbids(step, "completed");
}
