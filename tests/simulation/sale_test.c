#include "tests/simulation/world.h"
#include "tests/support/unit.h"

enum { WORLDS = 300, ACTIONS = 250 };

static void run_until_rest(void) {
    while (world_advance())
        check_always();
    check_at_rest();
}

static void calm_down(G_GNUC_UNUSED void *subject) {
    world.trouble = 0;
}

static void ship_all_that_is_paid(void) {
    EACH (row, world.orders) {
        if ((*row)->order->paid_at) {
            orders_change(*row, NEW(DenyRefund));
            orders_change(*row, NEW(ShipOrder, .carrier = "post", .tracking_number = "last"));
        }
    }
    world.has_shipped_all = true;
}

static void run_a_sale(void) {
    shop_opens();
    int64_t time = world.now;
    for (int i = 0; i < ACTIONS; i++)
        at_time(time += between(0, SECONDS(3)), somebody_acts, NULL);
    at_time(time, calm_down, NULL);
    run_until_rest();
    ship_all_that_is_paid();
    run_until_rest();
}

static void expect_every_transition_was_made(void) {
    for (Order__Status from = 0; from < (int)STATUS_COUNT; from++) {
        for (enum trigger trigger = 0; trigger < TRIGGER_COUNT; trigger++) {
            for (Order__Status earlier = 0; earlier < (int)STATUS_COUNT; earlier++) {
                const bool can_be = from == ORDER__STATUS__REFUNDING
                                        ? transition_of(earlier, ON_REFUND, 0).next == ORDER__STATUS__REFUNDING
                                        : !earlier;
                if (can_be && transition_of(from, trigger, earlier).next)
                    ck_assert_msg(moves_made[from][trigger][earlier] > 0, "no %s order (earlier: %s) met trigger %d",
                                  status_name(from).text, status_name(earlier).text, trigger);
            }
        }
    }
}

UNIT(the_promises_hold_in_random_sales_with_repeated_late_and_reordered_messages) {
    if (for_each_seed(WORLDS, run_a_sale))
        expect_every_transition_was_made();
}
END_TEST
