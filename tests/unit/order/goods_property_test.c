/* P9: random baskets, and then any sequence of shipping, refunding, failing, bouncing and restocking. The test keeps
 * books of its own. Quantities go up to a million, and totals near 2^53. */
#include "common/domain/ids.h"
#include "common/domain/limits.h"
#include "common/domain/money.h"
#include "tests/unit/order/orders.h"

enum { ORDERS = 1500, STEPS = 25, MOST_LINES = 5 };

struct basket {
    Order *order;
    int64_t goods, tax, included_tax;   /* as the shop computed them */
    int64_t told_restocked[MOST_LINES]; /* to inventory */
    bool has_named_amount;
    int keys;
};

static int64_t between(int64_t least, int64_t most) {
    const uint64_t high = g_random_int(), bits = high << 32 | g_random_int();
    return least + (int64_t)(bits % (uint64_t)(most - least + 1));
}

static bool chance(int percent) {
    return between(1, 100) <= percent;
}

static int64_t perhaps(int64_t most) {
    return chance(50) ? between(0, most) : 0;
}

static struct basket paid_basket(void) {
    static const char *const currencies[] = {"EUR", "JPY", "KWD"};
    const bool is_huge = chance(20);
    struct basket basket = {0};
    PlaceOrder *request = NEW(PlaceOrder);
    StockHeld *held = NEW(StockHeld, .currency = currencies[between(0, 2)]);
    int64_t costs[MOST_LINES] = {0}, own_tax[MOST_LINES] = {0};
    for (int64_t count = between(1, MOST_LINES), i = 0; i < count; i++) {
        const int64_t quantity = between(1, is_huge ? MAX_QUANTITY : 4);
        const int64_t price = chance(15) ? 0 : between(0, is_huge ? MONEY_MAX / 16 / quantity : 999);
        Line *line =
            NEW(Line, .sku = arena_printf(test_arena, "sku%d", (int)i), .unit_price = price, .quantity = quantity,
                .discount = perhaps(price * quantity), .tax = perhaps(price * quantity / 5));
        basket.goods += costs[i] = price * quantity - line->discount;
        basket.tax += own_tax[i] = line->tax;
        basket.included_tax += line->included_tax = perhaps(costs[i] / 6);
        PB_ADD(test_arena, request, lines, line);
        PB_ADD(test_arena, held, lines, line);
    }
    const int64_t whole = basket.goods;
    basket.goods -= request->discount = chance(5) ? whole : perhaps(whole / 2);
    request->shipping_fee = perhaps(900);
    basket.tax += (request->tax = perhaps(whole / 5 + 9)) + (request->shipping_tax = perhaps(99));
    basket.included_tax += (request->included_tax = perhaps(basket.goods / 6)) +
                           (request->shipping_included_tax = perhaps(request->shipping_fee / 6));

    Order *order = basket.order =
        order_new(test_arena, request, INT64_MAX, NOW, NEW(Reservation, .deadline = DEADLINE));
    ck_assert(order_stock_held(decision_at(order, NOW), held));
    ck_assert_int_eq(order->total, basket.goods + request->shipping_fee + basket.tax);
    ck_assert_int_eq(order->total, order->subtotal - order->discount + order->shipping_fee + order->tax);
    ck_assert_int_eq(order->included_tax, basket.included_tax);
    int64_t total = order->shipping_fee + order->shipping_tax;
    for (size_t i = 0; i < order->n_lines; i++) {
        const Line *line = order->lines[i];
        const __int128 error = (__int128)(line->total - line->tax) * whole - (__int128)basket.goods * costs[i];
        ck_assert_msg(ABS(error) < MAX(whole, 1), "a line's share is a minor unit or more from fair");
        ck_assert(basket.goods > 0 || line->tax == own_tax[i]);
        total += line->total;
    }
    ck_assert_int_eq(total, order->total);
    if (order->total > 0) {
        order_start_payment(decision_at(order, NOW), NEW(StartPayment, .provider = "card"), &(Payment *){NULL});
        charged(order, "first", order->total);
    }
    expect_status(order, PAID);
    return basket;
}

static Units *some_units(const Order *order, bool has_origin) {
    const Line *line = order->lines[between(0, (int64_t)order->n_lines - 1)];
    return NEW(Units, .sku = line->sku,
               .quantity = between(1, chance(60) ? MAX(line->quantity / 2, 1) : line->quantity),
               .origin = has_origin ? (Units__Origin)between(0, 2) : UNITS__ORIGIN__NOT_STATED);
}

static Problem *refund(struct basket *basket, struct decision *decision, IssueRefund *request) {
    request->key_digest = key_digest(test_arena, arena_printf(test_arena, "%d", ++basket->keys));
    RefundPreview *preview = NULL;
    Refund *made = NULL;
    const Problem *foreseen = order_preview_refund(decision, request, &preview);
    ck_assert(!decision->changed);
    Problem *problem = order_issue_refund(decision, request, &made);
    ck_assert_int_eq(code_of(foreseen), code_of(problem));
    ck_assert(problem || preview->amount == made->amount);
    return problem;
}

static Problem *refund_something(struct basket *basket, struct decision *decision) {
    IssueRefund *request = NEW(IssueRefund, .restock = chance(30), .shipping = chance(15));
    for (int lines = chance(90) ? 1 + chance(30) : 0; lines > 0; lines--)
        PB_ADD(test_arena, request, lines, some_units(basket->order, true));
    if (chance(5)) {
        request->sum_case = ISSUE_REFUND__SUM_AMOUNT;
        request->amount = between(0, basket->order->total / 2);
        basket->has_named_amount = true;
    }
    return refund(basket, decision, request);
}

static Problem *ship(struct basket *basket, struct decision *decision, Units *units) {
    ShipOrder *request =
        NEW(ShipOrder, .carrier = "post", .tracking_number = arena_printf(test_arena, "%d", ++basket->keys));
    if (units)
        PB_ADD(test_arena, request, lines, units);
    return order_ship(decision, request);
}

static void report(struct basket *basket, struct decision *decision, const Refund *which) {
    RefundReport__State state = chance(35) ? REFUND_REPORT__STATE__FAILED : REFUND_REPORT__STATE__SUCCEEDED;
    if (which->status == REFUND__STATUS__FAILED || which->amount == 0)
        return;
    if (which->status != REFUND__STATUS__PENDING || chance(10))
        state = chance(80) ? REFUND_REPORT__STATE__BOUNCED : REFUND_REPORT__STATE__SETTLED_BY_HAND;
    basket->has_named_amount |= state == REFUND_REPORT__STATE__SETTLED_BY_HAND;
    ck_assert(order_refund_reported(decision, NEW(RefundReport, .refund_id = which->id, .state = state)));
}

static Problem *take_step(struct basket *basket, struct decision *decision) {
    Order *order = basket->order;
    Units *units = some_units(order, false);
    const int64_t drawn = between(0, 99);
    if (drawn < 20)
        return ship(basket, decision, chance(85) ? units : NULL);
    if (drawn < 50)
        return refund_something(basket, decision);
    if (drawn < 65)
        return order_restock(decision,
                             NEW(RestockUnits, .lines = arena_copy(test_arena, &units, sizeof(Units *)), .n_lines = 1),
                             &(Restock *){NULL});
    if (drawn < 70)
        return order_ask_refund(decision, NEW(AskRefund, .lines = &units, .n_lines = chance(70)));
    if (drawn < 75)
        return order_deny_refund(decision, NEW(DenyRefund));
    if (order->n_refunds)
        report(basket, decision, order->refunds[between(0, (int64_t)order->n_refunds - 1)]);
    return NULL;
}

static void check_line(struct basket *basket, const struct decision *decision, size_t at, const Line *before) {
    const Order *order = basket->order;
    const Line *line = order->lines[at];
    int64_t in_parcels = 0, refunded = 0, paid_back = 0;
    EACH_IN (shipment, order, shipments)
        EACH_IN (units, shipment, lines)
            in_parcels += strcmp(units->sku, line->sku) == 0 ? units->quantity : 0;
    EACH_IN (each, order, refunds) {
        EACH_IN (units, each, lines) {
            if (each->status != REFUND__STATUS__FAILED && strcmp(units->sku, line->sku) == 0) {
                refunded += units->quantity;
                paid_back += units->share + units->tax;
            }
        }
    }
    if (SENT(decision, SettleStock))
        basket->told_restocked[at] = SENT(decision, SettleStock)->lines[at]->restocked;
    ck_assert(line->unsent >= 0 && line->cancelled >= 0 && line->returned >= 0 && line->shipped == in_parcels);
    ck_assert(line->quantity == line->unsent + line->shipped + line->cancelled && line->returned <= line->shipped);
    ck_assert(before->restocked <= line->restocked && line->restocked <= line->cancelled + line->returned);
    ck_assert(line->restocked == basket->told_restocked[at]);
    ck_assert_msg(refunded <= line->cancelled + line->returned, "a refunded unit is still the buyer's");
    ck_assert_msg(line->cancelled + line->returned <= refunded + line->unrefunded_cancelled + line->unrefunded_returned,
                  "a unit was taken without a refund");
    ck_assert(refunded < line->quantity ? paid_back <= line->total : paid_back == line->total);
}

static int64_t money_gone(const Order *order) {
    int64_t gone = 0;
    EACH_IN (each, order, refunds)
        gone += each->status == REFUND__STATUS__PENDING || each->status == REFUND__STATUS__SUCCEEDED ? each->amount : 0;
    return gone;
}

static void step_and_check(struct basket *basket) {
    const bytes stored = pb_pack(test_arena, basket->order);
    const Order *before = PB_UNPACK(test_arena, Order, stored);
    struct decision *decision = decision_at(basket->order, NOW);
    if (take_step(basket, decision))
        ck_assert_msg(bytes_equal(stored, pb_pack(test_arena, basket->order)), "a refusal changed the order");
    for (size_t i = 0; i < before->n_lines; i++)
        check_line(basket, decision, i, before->lines[i]);
    const Order *order = basket->order;
    ck_assert(money_gone(order) + order->refundable <= order->total);
    ck_assert(order->status != ORDER__STATUS__REFUNDED || order->refundable == 0);
    Order *loaded = PB_UNPACK(test_arena, Order, pb_pack(test_arena, order));
    order_bring_up_to_date(test_arena, loaded);
    ck_assert_msg(bytes_equal(pb_pack(test_arena, loaded), pb_pack(test_arena, order)), "loading changes the order");
}

static void let_refunds_succeed(Order *order) {
    EACH_IN (each, order, refunds)
        if (each->status == REFUND__STATUS__PENDING)
            refund_reported(order, each, REFUND_REPORT__STATE__SUCCEEDED);
}

static void send_owed_money(struct basket *basket) {
    Order *order = basket->order;
    let_refunds_succeed(order);
    if (order->refund_owed)
        expect_problem(refund(basket, decision_at(order, NOW), refund_of_amount(order->refund_owed)), NONE);
    let_refunds_succeed(order);
}

static void end_by_shipping(struct basket *basket) {
    Order *order = basket->order;
    order_deny_refund(decision_at(order, NOW), NEW(DenyRefund));
    send_owed_money(basket);
    if (order->status != ORDER__STATUS__REFUNDED && order_has_unsent_units(order))
        expect_problem(ship(basket, decision_at(order, NOW), NULL), NONE);
    order_catch_up(decision_at(order, NOW + DAYS(7)));
    ck_assert(order->status == ORDER__STATUS__REFUNDED ||
              (order->status == ORDER__STATUS__COMPLETED && !order_has_unsent_units(order)));
}

/* Line by line, and never by naming what is left. */
static void end_by_refunding(struct basket *basket) {
    Order *order = basket->order;
    send_owed_money(basket);
    for (size_t i = 0; i < order->n_lines; i++) {
        IssueRefund *request = NEW(IssueRefund);
        const int64_t left = order->lines[i]->quantity - units_refunded(order, order->lines[i]).quantity;
        PB_ADD(test_arena, request, lines, NEW(Units, .sku = order->lines[i]->sku, .quantity = left));
        if (left > 0)
            expect_problem(refund(basket, decision_at(order, NOW), request), NONE);
    }
    refund(basket, decision_at(order, NOW), NEW(IssueRefund, .shipping = true));
    if (basket->has_named_amount)
        refund(basket, decision_at(order, NOW), NEW(IssueRefund));
    else
        ck_assert_int_eq(money_gone(order), order->total);
    let_refunds_succeed(order);
    expect_status(order, REFUNDED);
}

UNIT(goods_and_money_add_up_and_every_order_has_a_way_to_its_end) {
    g_random_set_seed(1);
    for (int i = 0; i < ORDERS; i++) {
        struct basket basket = paid_basket();
        for (int64_t steps = between(0, STEPS); steps > 0; steps--)
            step_and_check(&basket);
        (chance(50) ? end_by_shipping : end_by_refunding)(&basket);
        arena_drop(test_arena);
    }
}
END_TEST
