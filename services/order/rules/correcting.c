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

static void correct_address(struct decision *decision, const CorrectOrder *request) {
    Order *order = decision->order;
    if (!order->shipping_address)
        order->shipping_address = PB_NEW(decision->arena, Address);
    for (size_t i = 0; i < request->n_address_parts; i++) {
        const ProtobufCFieldDescriptor *part =
            protobuf_c_message_descriptor_get_field_by_name(&address__descriptor, request->address_parts[i]);
        if (part)
            replace_text(decision, G_STRUCT_MEMBER_P(order->shipping_address, part->offset),
                         G_STRUCT_MEMBER(const char *, request->shipping_address, part->offset));
    }
    if (address__get_packed_size(order->shipping_address) == 0)
        order->shipping_address = NULL;
}

Problem *order_correct(struct decision *decision, const CorrectOrder *request) {
    Problem *changed = precondition_check(decision->arena, request->precondition, (uint64_t)decision->order->version);
    if (changed)
        return changed;
    if (*request->carrier || *request->tracking_number) {
        Shipment *shipment = find_shipment(decision->order, request->shipment_id);
        if (!decision->order->n_shipments)
            return PROBLEM(decision->arena, ILLEGAL_TRANSITION, "The order has no shipment to correct.");
        if (!shipment)
            return problem_in_field(decision->arena, "shipment_id", "must be the id of one of the order's shipments");
        if (*request->carrier)
            replace_text(decision, &shipment->carrier, request->carrier);
        if (*request->tracking_number)
            replace_text(decision, &shipment->tracking_number, request->tracking_number);
    }
    if (request->shipping_address)
        correct_address(decision, request);
    if (decision->changed)
        decision_emit(decision, "order.corrected");
    return NULL;
}

void order_erase(struct decision *decision) {
    Order *order = decision->order;
    if (order->shipping_address)
        decision_touch(decision);
    order->shipping_address = NULL;
    replace_text(decision, &order->note, "");
    if (order->refund_request)
        replace_text(decision, &order->refund_request->reason, "");
}
