#include "tests/unit/order/orders.h"

#include "common/domain/ids.h"

#include <string.h>

struct decision *decision_at(Order *order, int64_t now) {
    static const struct policy policy = {DEADLINE - NOW, PAY_WINDOW, CLOSE_GRACE, DAYS(7)};
    return ARENA_NEW(test_arena, struct decision, test_arena, &policy, now, order, .cause = {"test"});
}

const void *sent(const struct decision *decision, const char *type) {
    const void *found = NULL;
    EACH (message, decision->messages) {
        if (strcmp(pb_type_name(*message), type) == 0) {
            ck_assert_msg(!found, "%s was sent twice", type);
            found = *message;
        }
    }
    return found;
}

Problem__Code code_of(const Problem *problem) {
    return problem ? problem->code : PROBLEM__CODE__NONE;
}

StockHeld *kettles_held(int64_t price) {
    StockHeld *held = NEW(StockHeld, .currency = "USD");
    PB_ADD(test_arena, held, lines, NEW(Line, .sku = "kettle", .unit_price = price, .quantity = 3));
    return held;
}

Order *reserving_order(const PlaceOrder *request) {
    Order *order = order_new(test_arena, request, INT64_MAX, NOW, NEW(Reservation, .deadline = DEADLINE));
    PB_ADD(test_arena, order, lines, NEW(Line, .sku = "kettle", .quantity = 3));
    return order;
}

Order *unpaid_order(void) {
    Order *order = reserving_order(NEW(PlaceOrder));
    ck_assert(order_stock_held(decision_at(order, NOW), kettles_held(1000)));
    return order;
}

Order *paying_order(void) {
    Order *order = unpaid_order();
    ck_assert(!order_start_payment(decision_at(order, NOW), NEW(StartPayment, .provider = "card"), &(Payment *){NULL}));
    ck_assert(
        order_attempt_reported(decision_at(order, NOW), NEW(AttemptReport, .payment_id = order->live_payment_id,
                                                            .state = ATTEMPT_REPORT__STATE__OPENED,
                                                            .action = "redirect", .pay_url = "https://pay.test")));
    return order;
}

Order *paid_order(void) {
    Order *order = paying_order();
    charged(order, "first", order->total);
    return order;
}

struct decision *attempt_reported(Order *order, size_t attempt, AttemptReport__State state) {
    struct decision *decision = decision_at(order, NOW);
    ck_assert(order_attempt_reported(decision,
                                     NEW(AttemptReport, .payment_id = order->payments[attempt]->id, .state = state)));
    return decision;
}

struct decision *charged(Order *order, const char *reference, int64_t amount) {
    struct decision *decision = decision_at(order, NOW);
    ck_assert(order_attempt_reported(decision, NEW(AttemptReport, .payment_id = order->payments[0]->id,
                                                   .state = ATTEMPT_REPORT__STATE__CHARGED, .reference = reference,
                                                   .amount = amount, .currency = order->currency)));
    return decision;
}

static IssueRefund *refund_under_new_key(void) {
    static int keys;
    return NEW(IssueRefund, .key_digest = key_digest(test_arena, arena_printf(test_arena, "%d", ++keys)));
}

IssueRefund *refund_of_amount(int64_t amount) {
    IssueRefund *request = refund_under_new_key();
    request->sum_case = ISSUE_REFUND__SUM_AMOUNT;
    request->amount = amount;
    return request;
}

IssueRefund *refund_of_kettles(int64_t quantity) {
    IssueRefund *request = refund_under_new_key();
    PB_ADD(test_arena, request, lines, NEW(Units, .sku = "kettle", .quantity = quantity));
    request->restock = true;
    return request;
}

Refund *issued(Order *order, const IssueRefund *request) {
    Refund *refund = NULL;
    expect_problem(order_issue_refund(decision_at(order, NOW), request, &refund), NONE);
    return refund;
}

struct decision *refund_reported(Order *order, const Refund *refund, RefundReport__State state) {
    struct decision *decision = decision_at(order, NOW);
    ck_assert(order_refund_reported(decision, NEW(RefundReport, .refund_id = refund->id, .state = state)));
    return decision;
}
