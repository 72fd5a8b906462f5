/* Larger orders than a simulated sale has: up to a million units a line, and subtotals up to 2^53 - 1. */
#include "common/domain/limits.h"
#include "common/domain/money.h"
#include "services/order/rules/rules.h"
#include "tests/support/unit.h"
#include <inttypes.h>

enum { ORDERS = 3000 };

static int64_t between(int64_t least, int64_t most) {
    const uint64_t high = g_random_int(), bits = high << 32 | g_random_int();
    return least + (int64_t)(bits % (uint64_t)(most - least + 1));
}

static bool chance(int percent) {
    return between(1, 100) <= percent;
}

static Order *some_order(void) {
    Order *order = PB_NEW(test_arena, Order);
    for (int64_t count = between(1, 8), i = 0; i < count; i++) {
        const int64_t quantity = between(1, chance(50) ? 7 : MAX_QUANTITY);
        const int64_t dearest = (MONEY_MAX - order->subtotal) / quantity;
        const int64_t price = chance(20) ? dearest : between(0, chance(50) ? MIN(dearest, 9) : dearest);
        PB_ADD(test_arena, order, lines,
               PB_NEW(test_arena, Line, .sku = arena_printf(test_arena, "sku%d", (int)i), .unit_price = price,
                      .quantity = quantity));
        order->subtotal += price * quantity;
    }
    order->discount = chance(20) ? MIN(order->subtotal, 1) : between(0, order->subtotal);
    return order;
}

static int64_t refund_in_pieces(Order *order, const Line *line) {
    int64_t sum = 0;
    for (int64_t left = line->quantity; left > 0;) {
        const int64_t quantity = between(1, left), share = share_of_units(order, line, quantity);
        ck_assert_msg(share >= 0, "a share is negative");
        Refund *refund = PB_NEW(test_arena, Refund, .status = REFUND__STATUS__PENDING);
        PB_ADD(test_arena, refund, lines,
               PB_NEW(test_arena, Units, .sku = line->sku, .quantity = quantity, .share = share));
        PB_ADD(test_arena, order, refunds, refund);
        left -= quantity;
        sum += share;

        Refund *earlier = order->refunds[between(0, (int64_t)order->n_refunds - 1)];
        if (chance(30) && earlier->status == REFUND__STATUS__PENDING &&
            strcmp(earlier->lines[0]->sku, line->sku) == 0) {
            earlier->status = REFUND__STATUS__FAILED;
            left += earlier->lines[0]->quantity;
            sum -= earlier->lines[0]->share;
        }
    }
    return sum;
}

static void refund_an_order(void) {
    Order *order = some_order();
    const int64_t goods = order->subtotal - order->discount;
    int64_t sum = 0;
    EACH_IN (line, order, lines) {
        const int64_t share = refund_in_pieces(order, line);
        const __int128 error = (__int128)share * order->subtotal - (__int128)goods * line->unit_price * line->quantity;
        ck_assert_msg(ABS(error) < MAX(order->subtotal, 1), "the share of %s is a minor unit or more from fair",
                      line->sku);
        sum += share;
    }
    ck_assert_msg(sum == goods, "the shares come to %" PRId64 ", but the goods cost %" PRId64, sum, goods);
}

UNIT(however_an_order_is_refunded_its_shares_are_fair_and_add_up_exactly) {
    g_random_set_seed(1);
    for (int i = 0; i < ORDERS; i++)
        refund_an_order();
}
END_TEST
