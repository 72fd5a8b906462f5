#include "tests/unit/order/orders.h"

static struct decision *redriven(Order *order, int64_t now) {
    struct decision *decision = decision_at(order, now);
    order_redrive(decision);
    return decision;
}

UNIT(a_redrive_never_asks_for_a_hold_again_but_rejects_what_is_overdue) {
    Order *order = reserving_order(NEW(PlaceOrder));
    ck_assert_uint_eq(redriven(order, NOW)->messages.count, 0);
    ck_assert(!SENT(redriven(order, DEADLINE), SettleStock)->sold);
    expect_status(order, REJECTED);
}
END_TEST

UNIT(a_redrive_sets_the_timer_again_and_does_not_wait_for_it_once_it_is_due) {
    Order *order = unpaid_order();
    const struct decision *decision = redriven(order, NOW);
    ck_assert_int_eq(SENT(decision, SetTimer)->due_at, NOW + PAY_WINDOW);
    ck_assert(!decision->changed && !SENT(decision, SettleStock));
    redriven(order, NOW + PAY_WINDOW);
    expect_status(order, CANCELLED);
}
END_TEST

UNIT(a_redrive_asks_for_an_attempt_as_it_was_asked_for_until_it_is_to_be_closed) {
    Order *order = unpaid_order();
    order_start_payment(decision_at(order, NOW),
                        NEW(StartPayment, .provider = "card", .return_url = "https://shop/back"), &(Payment *){NULL});
    ck_assert_str_eq(SENT(redriven(order, NOW), OpenAttempt)->return_url, "https://shop/back");
    expect_problem(order_force_close(decision_at(order, NOW)), NONE);
    const struct decision *decision = redriven(order, NOW);
    ck_assert(!SENT(decision, OpenAttempt) && SENT(decision, CloseAttempt) && !SENT(decision, SettleStock)->sold);
    ck_assert(!decision->not_to_overtake);
}
END_TEST

UNIT(a_redrive_sends_each_pending_refund_against_its_own_charge) {
    Order *order = paid_order();
    charged(order, "second", order->total);
    ck_assert_str_eq(SENT(redriven(order, NOW), SendRefund)->reference, "second");
    refund_reported(order, order->refunds[0], REFUND_REPORT__STATE__SUCCEEDED);
    const Refund *refund = issued(order, refund_of_kettles(2));
    ck_assert_str_eq(SENT(redriven(order, NOW), SendRefund)->reference, "first");
    refund_reported(order, refund, REFUND_REPORT__STATE__SUCCEEDED);
    const struct decision *decision = redriven(order, NOW);
    ck_assert(!SENT(decision, SendRefund) && !SENT(decision, ReviewPayments)->ask_provider);
    ck_assert_int_eq(SENT(decision, SettleStock)->lines[0]->restocked, 2);
}
END_TEST

UNIT(a_recheck_names_each_attempt_once_and_changes_nothing) {
    Order *order = paid_order();
    charged(order, "second", order->total);
    struct decision *decision = decision_at(order, NOW);
    order_recheck(decision);
    const ReviewPayments *review = SENT(decision, ReviewPayments);
    ck_assert(review->ask_provider && review->n_payment_ids == 1 && review->n_refund_ids == 1);
    ck_assert(!decision->changed && decision->messages.count == 1);
}
END_TEST
