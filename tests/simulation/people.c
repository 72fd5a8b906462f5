/* What buyers and staff do: mostly what suits an order's status, and sometimes anything at all. */
#include "common/domain/ids.h"
#include "common/domain/money.h"
#include "tests/simulation/world.h"

static int64_t some_price(void) {
    if (chance(15))
        return 0;
    return chance(15) ? MONEY_MAX / between(1, 6) - between(0, 2) : between(1, chance(50) ? 10 : 5000);
}

void shop_opens(void) {
    world.trouble = (int)between(0, 40);
    world.policy = (struct policy){.place_deadline = SECONDS(between(1, 30)),
                                   .pay_window = SECONDS(between(10, 200)),
                                   .close_grace = SECONDS(between(5, 100)),
                                   .complete_after = SECONDS(between(10, 200))};
    for (size_t i = 0; i < SKU_COUNT; i++)
        world.skus[i] = *NEW(Sku, .sku = TEXT("sku%zu", i), .title = "Thing", .price = some_price(),
                             .currency = chance(95) ? "USD" : "JPY", .limit_per_buyer = chance(25) ? between(1, 6) : 0,
                             .one_unpaid_order = chance(25), .pay_window = chance(25) ? SECONDS(between(1, 100)) : 0);
    for (size_t i = 0; i < SKU_COUNT; i++)
        stock_change(i, between(0, 30));
}

static void send_request(const PlaceOrder *place, const char *key) {
    struct request *request =
        ARENA_NEW(&world.arena, struct request, place, key, .deadline = world.now + world.policy.place_deadline);
    ADD(world.requests, request);
    deliver(orders_place, request);
    at_time(request->deadline, orders_place, request); /* a poll shuts out what is overdue, and goes by its key */
}

static void place_order(void) {
    PlaceOrder *place = NEW(PlaceOrder, .buyer = TEXT("buyer%d", (int)between(1, BUYER_COUNT)));
    int64_t subtotal = 0;
    for (int64_t first = between(0, SKU_COUNT - 1), count = between(1, 3), i = 0; i < count; i++) {
        const Sku *sku = &world.skus[(first + i) % SKU_COUNT];
        Line *line = NEW(Line, .sku = chance(2) ? TEXT("unknown%d", (int)i) : sku->sku, .quantity = between(1, 3));
        PB_ADD(&world.arena, place, lines, line);
        subtotal = MIN(subtotal + sku->price * line->quantity, MONEY_MAX);
    }
    if (chance(50)) {
        place->discount = chance(15) ? MIN(subtotal + between(0, 1), MONEY_MAX) : between(0, subtotal);
        place->shipping_fee = chance(50) ? some_price() : 0;
        place->tax = chance(50) ? between(0, 99) : 0;
    }
    if (chance(20)) {
        place->expectation_case = PLACE_ORDER__EXPECTATION_EXPECTED_TOTAL;
        place->expected_total = CLAMP(subtotal - place->discount + place->shipping_fee + place->tax, 0, MONEY_MAX);
    }
    send_request(place, TEXT("key%zu", world.requests.count));
}

static void retry_request(void) {
    const struct request *earlier = chance(50) ? world.requests.at[world.requests.count - 1] : ANY(world.requests);
    send_request(earlier->place, earlier->key);
}

#define ADD_SOME_UNITS(request, order)                                                                                 \
    EACH_IN (line, order, lines)                                                                                       \
        if (chance(40))                                                                                                \
    PB_ADD(&world.arena, request, lines, NEW(Units, .sku = line->sku, .quantity = between(1, line->quantity)))

static const void *some_shipment(const Order *order) {
    ShipOrder *ship = NEW(ShipOrder, .carrier = "post", .tracking_number = TEXT("T%" PRId64, world.steps));
    ADD_SOME_UNITS(ship, order);
    return ship;
}

static const void *some_refund(const Order *order) {
    IssueRefund *refund =
        NEW(IssueRefund, .key_digest = key_digest(&world.arena, TEXT("%" PRId64, world.steps)), .restock = chance(50));
    ADD_SOME_UNITS(refund, order);
    if (chance(35)) {
        refund->sum_case = ISSUE_REFUND__SUM_AMOUNT;
        refund->amount = chance(20) ? order->total - order->refunded_total : between(0, order->total);
    }
    return refund;
}

static const void *change_before_payment(void) {
    if (chance(25))
        return NEW(CancelOrder, .force = chance(25));
    return NEW(StartPayment, .provider = chance(5) ? "withdrawn" : chance(60) ? "card" : "wallet");
}

static const void *change_after_payment(const Order *order) {
    switch (between(0, 9)) {
    case 0:
        return NEW(PrepareOrder);
    case 1:
        return NEW(CompleteOrder);
    case 2:
        return NEW(AskRefund, .reason = "broken");
    case 3:
        return NEW(DenyRefund);
    case 4:
    case 5:
    case 6:
        return some_shipment(order);
    default:
        return some_refund(order);
    }
}

struct errand {
    struct order_row *row;
    const void *change;
};

static void run_errand(void *subject) {
    const struct errand *errand = subject;
    orders_change(errand->row, errand->change);
}

static bool is_over(const Order *order) {
    return IS(order, REJECTED) || IS(order, CANCELLED) || IS(order, REFUNDED);
}

static void change_order(void) {
    struct order_row *row = ANY(world.orders);
    for (int tries = 0; tries < 5 && is_over(row->order); tries++)
        row = ANY(world.orders);
    if (!status_is_accepted(row->order->status))
        return;
    const bool is_paid = row->order->paid_at;
    const void *change = is_paid == chance(90) ? change_after_payment(row->order) : change_before_payment();
    deliver(run_errand, ARENA_NEW(&world.arena, struct errand, row, change));
}

static void edit_catalog(void) {
    const size_t sku = between(0, SKU_COUNT - 1);
    stock_change(sku, between(-4, 8));
    world.skus[sku].paused = chance(10);
    if (chance(30))
        world.skus[sku].price = some_price();
}

void somebody_acts(G_GNUC_UNUSED void *subject) {
    const int64_t roll = between(1, 100);
    if (roll <= 14 || !world.orders.count)
        place_order();
    else if (roll <= 20)
        retry_request();
    else if (roll <= 24)
        edit_catalog();
    else if (roll <= 25 && chance(world.trouble * 2))
        world.provider_down_until = world.now + between(0, MINUTES(2));
    else if (roll <= 32 && world.provider_payments.count)
        provider_is_visited(ANY(world.provider_payments));
    else if (roll <= 38)
        deliver(orders_mend, ANY(world.orders));
    else
        change_order();
}
