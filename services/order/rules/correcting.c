#include "common/domain/postal_address.h"
#include "services/order/rules/rules.h"

#include <string.h>

static Shipment *find_shipment(const Order *order, const char *id) {
    EACH_IN (shipment, order, shipments)
        if (*id ? strcmp(shipment->id, id) == 0 : order->n_shipments == 1)
            return shipment;
    return NULL;
}

static void replace_text(struct decision *decision, const char **text, const char *replacement) {
    if (strcmp(*text, replacement) != 0)
        decision_touch(decision);
    *text = replacement;
}

/* One of an order's two addresses, and what is asked of it. */
struct address_change {
    const char *name;
    Address **stored;
    const Address__Part *fixed;
    size_t fixed_count;
    const Address *asked;
    const char *const *parts;
    size_t part_count;
};

static bool changes_part(const struct address_change *change, Address__Part part) {
    for (size_t i = 0; change->asked && i < change->part_count; i++)
        if (strcmp(change->parts[i], address_part_name(part)) == 0)
            return strcmp(*change->stored ? *address_part(*change->stored, part) : "",
                          *address_part(change->asked, part)) != 0;
    return false;
}

static Problem *check_fixed_parts(struct arena *arena, const struct address_change *change) {
    for (size_t i = 0; i < change->fixed_count; i++)
        if (changes_part(change, change->fixed[i]))
            return problem_in_field(arena,
                                    arena_printf(arena, "%s.%s", change->name, address_part_name(change->fixed[i])),
                                    "was fixed by the shop");
    return NULL;
}

static void correct_address(struct decision *decision, const struct address_change *change) {
    EACH_ADDRESS_PART (part) {
        if (!changes_part(change, part))
            continue;
        if (!*change->stored)
            *change->stored = PB_NEW(decision->arena, Address);
        replace_text(decision, address_part(*change->stored, part), *address_part(change->asked, part));
    }
    if (*change->stored && address__get_packed_size(*change->stored) == 0)
        *change->stored = NULL;
}

static Problem *correct_shipment(struct decision *decision, const CorrectOrder *request) {
    Shipment *shipment = find_shipment(decision->order, request->shipment_id);
    if (!decision->order->n_shipments)
        return PROBLEM(decision->arena, ILLEGAL_TRANSITION, "The order has no shipment to correct.");
    if (!shipment)
        return problem_in_field(decision->arena, "shipment_id", "must be the id of one of the order's shipments");
    if (*request->carrier)
        replace_text(decision, &shipment->carrier, request->carrier);
    if (*request->tracking_number)
        replace_text(decision, &shipment->tracking_number, request->tracking_number);
    return NULL;
}

static bool may_buyer_correct(const struct decision *decision) {
    return decision_allows(decision, ON_PAY) ||
           (decision->policy->buyer_corrects_until == UNTIL_PICKING && decision_allows(decision, ON_PREPARE));
}

Problem *order_correct(struct decision *decision, const CorrectOrder *request, bool is_by_buyer) {
    Order *order = decision->order;
    const struct address_change addresses[] = {
        {"shipping_address", &order->shipping_address, order->fixed_shipping_address, order->n_fixed_shipping_address,
         request->shipping_address, request->address_parts, request->n_address_parts},
        {"billing_address", &order->billing_address, order->fixed_billing_address, order->n_fixed_billing_address,
         request->billing_address, request->billing_address_parts, request->n_billing_address_parts},
    };
    Problem *problem = precondition_check(decision->arena, request->precondition, (uint64_t)order->version);
    if (!problem && is_by_buyer && !may_buyer_correct(decision))
        problem = decision_forbids(decision, "corrected by its buyer");
    for (size_t i = 0; !problem && is_by_buyer && i < G_N_ELEMENTS(addresses); i++)
        problem = check_fixed_parts(decision->arena, &addresses[i]);
    const bool is_of_shipment = *request->carrier || *request->tracking_number;
    if (!problem && is_of_shipment)
        problem = correct_shipment(decision, request);
    if (problem)
        return problem;
    for (size_t i = 0; i < G_N_ELEMENTS(addresses); i++)
        correct_address(decision, &addresses[i]);
    if (*request->email)
        replace_text(decision, &order->email, request->email);
    if (decision->changed)
        decision_emit(decision, "order.corrected")->shipment =
            is_of_shipment ? find_shipment(order, request->shipment_id) : NULL;
    return NULL;
}

void order_erase(struct decision *decision) {
    Order *order = decision->order;
    if (order->shipping_address || order->billing_address)
        decision_touch(decision);
    order->shipping_address = order->billing_address = NULL;
    replace_text(decision, &order->note, "");
    replace_text(decision, &order->email, "");
    replace_text(decision, &order->person, "");
    if (order->refund_request)
        replace_text(decision, &order->refund_request->reason, "");
    if (order->denied_refund_request)
        replace_text(decision, &order->denied_refund_request->reason, "");
}
