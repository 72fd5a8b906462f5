#include "common/domain/routing.h"

#include "common/domain/dead_letters.h"

/* A route names one address, or a lane of an order database, or how to find the address in the message. */
struct message_route {
    const ProtobufCMessageDescriptor *type;
    const char *address;
    enum order_lane order_lane;
    const char *(*find_address)(const void *message);
    bool is_search_for_staff;
    bool may_be_late; /* a call that does no harm after its caller has given up */
};

static const char *owner_of_dead_letters(const void *call) {
    return dead_letter_table_named(((const DeadLetterCall *)call)->service).calls;
}

static const struct message_route routes[] = {
    {&place_order__descriptor, .order_lane = ORDER_PLACEMENTS},
    {&stock_held__descriptor, .order_lane = ORDER_SAGA},
    {&stock_refused__descriptor, .order_lane = ORDER_SAGA},
    {&attempt_report__descriptor, .order_lane = ORDER_SAGA},
    {&refund_report__descriptor, .order_lane = ORDER_SAGA},
    {&dispute_report__descriptor, .order_lane = ORDER_SAGA},
    {&timer_due__descriptor, .order_lane = ORDER_TIMERS},
    {&order_overdue__descriptor, .order_lane = ORDER_TIMERS},
    {&recover_order__descriptor, .order_lane = ORDER_TIMERS},
    {&stock_event__descriptor, .order_lane = ORDER_TIMERS},
    {&report_sales__descriptor, .order_lane = ORDER_SEARCHES, .may_be_late = true},
    {&poll_request__descriptor, .order_lane = ORDER_POLLS, .may_be_late = true},
    {&check_buyer__descriptor, .order_lane = ORDER_CHECKS, .may_be_late = true},
    {&change_order__descriptor, .order_lane = ORDER_CHANGES},
    {&erase_buyer__descriptor, .order_lane = ORDER_CHANGES},
    {&get_order__descriptor, .order_lane = ORDER_READS, .may_be_late = true},
    {&get_history__descriptor, .order_lane = ORDER_READS, .may_be_late = true},
    {&list_orders__descriptor, .order_lane = ORDER_READS, .is_search_for_staff = true, .may_be_late = true},
    {&list_events__descriptor, .order_lane = ORDER_SEARCHES, .may_be_late = true},

    {&hold_stock__descriptor, .address = INVENTORY_QUEUE},
    {&settle_stock__descriptor, .address = INVENTORY_QUEUE},
    {&restate_stock__descriptor, .address = INVENTORY_QUEUE},
    {&seller_order_changed__descriptor, .address = INVENTORY_QUEUE},
    {&put_sku__descriptor, .address = INVENTORY_CHANGES},
    {&adjust_stock__descriptor, .address = INVENTORY_CHANGES},
    {&count_stock__descriptor, .address = INVENTORY_CHANGES},
    {&import_skus__descriptor, .address = INVENTORY_CHANGES},
    {&put_sale__descriptor, .address = INVENTORY_CHANGES},
    {&delete_sale__descriptor, .address = INVENTORY_CHANGES},
    {&erase_entries__descriptor, .address = INVENTORY_CHANGES},
    {&put_entry__descriptor, .address = INVENTORY_ENTRIES},
    {&withdraw_entry__descriptor, .address = INVENTORY_ENTRIES},
    {&claim_offers__descriptor, .address = INVENTORY_ENTRIES, .may_be_late = true},
    {&draw_sale__descriptor, .address = INVENTORY_ENTRIES, .may_be_late = true},
    {&list_sales__descriptor, .address = INVENTORY_READS, .may_be_late = true},
    {&follow_sale__descriptor, .address = INVENTORY_READS, .may_be_late = true},
    {&list_entries__descriptor, .address = INVENTORY_READS, .may_be_late = true},
    {&get_sku__descriptor, .address = INVENTORY_READS, .may_be_late = true},
    {&list_skus__descriptor, .address = INVENTORY_READS, .may_be_late = true},
    {&list_ledger__descriptor, .address = INVENTORY_READS, .may_be_late = true},
    {&list_seller_orders__descriptor, .address = INVENTORY_READS, .may_be_late = true},
    {&get_hold__descriptor, .address = INVENTORY_READS, .may_be_late = true},

    {&open_attempt__descriptor, .address = PAYMENT_QUEUE},
    {&close_attempt__descriptor, .address = PAYMENT_QUEUE},
    {&check_attempt__descriptor, .address = PAYMENT_QUEUE},
    {&send_refund__descriptor, .address = PAYMENT_QUEUE},
    {&review_payments__descriptor, .address = PAYMENT_QUEUE},
    {&raise_exception__descriptor, .address = PAYMENT_QUEUE},
    {&list_providers__descriptor, .address = PAYMENT_CALLS, .may_be_late = true},
    {&list_exceptions__descriptor, .address = PAYMENT_CALLS, .may_be_late = true},
    {&resolve_exception__descriptor, .address = PAYMENT_CALLS},

    {&set_timer__descriptor, .address = TIMEOUT_QUEUE},

    {&authorize_staff__descriptor, .address = STAFF_CALLS, .may_be_late = true},
    {&get_staff_token__descriptor, .address = STAFF_CALLS, .may_be_late = true},
    {&explain_audit__descriptor, .address = STAFF_CALLS, .may_be_late = true},
    {&close_audit__descriptor, .address = STAFF_CALLS, .may_be_late = true},
    {&list_audit__descriptor, .address = STAFF_CALLS, .may_be_late = true},
    {&webhook_call__descriptor, .address = BACK_OFFICE_CALLS},
    {&token_call__descriptor, .address = BACK_OFFICE_CALLS},
    {&put_file_part__descriptor, .address = BACK_OFFICE_CALLS, .may_be_late = true},
    {&read_sku_file__descriptor, .address = BACK_OFFICE_CALLS, .may_be_late = true},

    {&dead_letter_call__descriptor, .find_address = owner_of_dead_letters},
};

static const struct message_route *route_of(const ProtobufCMessage *message) {
    for (size_t i = 0; i < G_N_ELEMENTS(routes); i++)
        if (routes[i].type == message->descriptor)
            return &routes[i];
    g_error("a %s has no route", pb_type_name(message));
}

const char *address_of(const void *message, const struct order_database *database) {
    const struct message_route *route = route_of(message);
    if (route->find_address)
        return route->find_address(message);
    return route->address ? route->address : database->lanes[route->order_lane];
}

const char *staff_address_of(const void *message, const struct order_database *database) {
    return route_of(message)->is_search_for_staff ? database->lanes[ORDER_SEARCHES] : address_of(message, database);
}

bool call_needs_deadline(const void *message) {
    return !route_of(message)->may_be_late;
}

uint64_t item_order_id(const Item *item) {
    if (item->kind_case == ITEM__KIND_RAISE_EXCEPTION && item->raise_exception->exception)
        return item->raise_exception->exception->order_id;
    if (item->kind_case == ITEM__KIND_RESTATE_STOCK && item->restate_stock->settlement)
        return item->restate_stock->settlement->order_id;
    const ProtobufCMessage *message = pb_chosen(item);
    const ProtobufCFieldDescriptor *field =
        protobuf_c_message_descriptor_get_field_by_name(message->descriptor, "order_id");
    if (!field) /* a timer */
        field = protobuf_c_message_descriptor_get_field_by_name(message->descriptor, "subject_id");
    return field ? G_STRUCT_MEMBER(uint64_t, message, field->offset) : 0;
}
