/* The routing table and the lanes' handler tables must agree. */
#include "common/domain/dead_letters.h"
#include "common/domain/routing.h"
#include "services/gateway/handlers/back_office.h"
#include "services/gateway/handlers/staff.h"
#include "services/inventory/handlers/handlers.h"
#include "services/order/handlers/handlers.h"
#include "services/payment-callback/handlers/handlers.h"
#include "services/timeout/timers.h"
#include "tests/support/unit.h"

static const struct order_database *const database = &order_databases[3];

static const struct handler_table *handlers_at(const char *address) {
    const struct {
        const char *address;
        const struct handler_table *table;
    } lanes[] = {
        {"order3-placements", &order_placement_handlers}, {"order3-saga", &order_saga_handlers},
        {"order3-timers", &order_saga_handlers},          {"order3-polls", &order_poll_handlers},
        {"order3-checks", &order_check_handlers},         {"order3-changes", &order_change_handlers},
        {"order3-reads", &order_read_handlers},           {"order3-searches", &order_read_handlers},
        {"inventory", &inventory_queue_handlers},         {"inventory-changes", &inventory_change_handlers},
        {"inventory-reads", &inventory_read_handlers},    {"payment", &payment_queue_handlers},
        {"payment-calls", &payment_call_handlers},        {"timeout", &timeout_queue_handlers},
        {"timeout-calls", &timeout_call_handlers},        {"gateway-staff", &staff_handlers},
        {"inventory-entries", &inventory_entry_handlers}, {"gateway-back-office", &back_office_handlers},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(lanes); i++)
        if (strcmp(lanes[i].address, address) == 0)
            return lanes[i].table;
    ck_abort_msg("no lane listens at %s", address);
}

UNIT(every_kind_of_item_is_routed_to_a_lane_that_handles_it) {
    for (unsigned i = 0; i < item__descriptor.n_fields; i++) {
        const ProtobufCFieldDescriptor *kind = &item__descriptor.fields[i];
        if (!kind->descriptor || kind->id == ITEM__KIND_DEAD_LETTER_CALL)
            continue;
        const void *message = pb_unpack(test_arena, kind->descriptor, BYTES("", 0));
        const char *const addresses[] = {address_of(message, database), staff_address_of(message, database)};
        for (size_t j = 0; j < G_N_ELEMENTS(addresses); j++)
            ck_assert_msg(handler_find(handlers_at(addresses[j]), kind->id), "%s has no handler for %s", addresses[j],
                          kind->name);
    }
}
END_TEST

UNIT(a_call_about_dead_letters_goes_to_their_owner) {
    const char *const owners[] = {"orders3", "inventory", "payment", "timeout"};
    for (size_t i = 0; i < G_N_ELEMENTS(owners); i++) {
        const char *address = address_of(PB_NEW(test_arena, DeadLetterCall, .service = owners[i]), NULL);
        ck_assert(g_str_has_prefix(address, dead_letter_table_named(owners[i]).sender));
        ck_assert(handler_find(handlers_at(address), ITEM__KIND_DEAD_LETTER_CALL));
    }
}
END_TEST

UNIT(only_staffs_lists_of_orders_take_the_lane_for_searches) {
    ck_assert_str_eq(address_of(PB_NEW(test_arena, ListOrders), database), "order3-reads");
    ck_assert_str_eq(staff_address_of(PB_NEW(test_arena, ListOrders), database), "order3-searches");
    ck_assert_str_eq(staff_address_of(PB_NEW(test_arena, GetOrder), database), "order3-reads");
}
END_TEST
