#include "tests/unit/order/orders.h"

#include <string.h>

static Problem *start_paying(struct decision *decision, const char *provider) {
    return order_start_payment(decision, NEW(StartPayment, .provider = provider), &(Payment *){NULL});
}

UNIT(another_provider_replaces_the_attempt_whose_end_then_decides_nothing) {
    Order *order = paying_order();
    struct decision *decision = decision_at(order, NOW);
    expect_problem(start_paying(decision, "wallet"), NONE);
    ck_assert_str_eq(SENT(decision, CloseAttempt)->payment_id, order->payments[0]->id);
    ck_assert_str_eq(SENT(decision, OpenAttempt)->payment_id, order->payments[1]->id);
    attempt_reported(order, 0, ATTEMPT_REPORT__STATE__CLOSED);
    expect_status(order, PAYING);
    attempt_reported(order, 1, ATTEMPT_REPORT__STATE__FAILED);
    expect_status(order, PENDING_PAYMENT);
}
END_TEST

UNIT(money_on_a_replaced_attempt_pays_and_closes_the_new_one) {
    Order *order = paying_order();
    start_paying(decision_at(order, NOW), "wallet");
    ck_assert_str_eq(SENT(charged(order, "first", 3000), CloseAttempt)->payment_id, order->payments[1]->id);
    expect_status(order, PAID);
}
END_TEST

UNIT(paying_after_the_window_is_refused_though_the_timer_has_not_come) {
    Order *order = unpaid_order();
    expect_problem(start_paying(decision_at(order, NOW + PAY_WINDOW), "card"), ILLEGAL_TRANSITION);
    expect_status(order, CANCELLED);
    ck_assert_int_eq(order->cancel_reason, CANCELLATION__REASON__TIMEOUT);
}
END_TEST

UNIT(an_order_has_twenty_attempts_at_most) {
    Order *order = unpaid_order();
    for (int i = 0; i < 20; i++)
        expect_problem(start_paying(decision_at(order, NOW), i % 2 ? "card" : "wallet"), NONE);
    expect_problem(start_paying(decision_at(order, NOW), "wallet"), ILLEGAL_TRANSITION);
    expect_problem(start_paying(decision_at(order, NOW), "card"), NONE);
    ck_assert_uint_le(strlen(order->live_payment_id), 32);
}
END_TEST

UNIT(the_right_amount_still_pays_after_a_wrong_one) {
    Order *order = paying_order();
    ck_assert_str_eq(SENT(charged(order, "short", 2999), RaiseException)->exception->kind, "wrong_amount");
    expect_status(order, PENDING_PAYMENT);
    charged(order, "exact", 3000);
    expect_status(order, PAID);
    struct decision *decision = decision_at(order, NOW);
    expect_problem(order_issue_refund(decision, refund_of_amount(1), &(Refund *){NULL}), NONE);
    ck_assert_str_eq(SENT(decision, SendRefund)->reference, "exact");
}
END_TEST

UNIT(charges_that_the_order_has_no_room_for_go_to_operators) {
    Order *order = paid_order();
    for (int i = 1; i < 60; i++)
        ck_assert(SENT(charged(order, arena_printf(test_arena, "again%d", i), 3000), SendRefund)->automatic);
    ck_assert_str_eq(SENT(charged(order, "last", 3000), RaiseException)->exception->kind, "too_many_charges");
    expect_status(order, PAID);
}
END_TEST

UNIT(a_silent_provider_is_given_up_on_when_the_grace_ends_and_no_sooner) {
    Order *order = paying_order();
    struct decision *decision = decision_at(order, order->expires_at);
    order_timer_due(decision, order->expires_at);
    const int64_t give_up_at = SENT(decision, SetTimer)->due_at;
    ck_assert_int_eq(give_up_at, NOW + PAY_WINDOW + CLOSE_GRACE);
    ck_assert(SENT(decision, CloseAttempt) && !SENT(decision, SettleStock));

    decision = decision_at(order, give_up_at - 1);
    order_timer_due(decision, give_up_at);
    expect_status(order, PAYING);
    ck_assert_int_gt(SENT(decision, SetTimer)->due_at, give_up_at);
    order_timer_due(decision_at(order, give_up_at), give_up_at);
    expect_status(order, CANCELLED);
}
END_TEST

UNIT(the_history_names_who_asked_to_cancel_though_the_provider_ends_it) {
    Order *order = paying_order();
    struct decision *decision = decision_at(order, NOW);
    decision->cause = (struct cause){"staff", "support", "fraud"};
    expect_problem(order_cancel(decision, CANCELLATION__REASON__OPERATOR, false), NONE);
    const struct cause cause = attempt_reported(order, 0, ATTEMPT_REPORT__STATE__CLOSED)->status_changes.at[0].cause;
    ck_assert_str_eq(cause.actor, "support");
    ck_assert_str_eq(cause.reason, "fraud");
}
END_TEST

UNIT(an_impossible_report_changes_nothing) {
    struct decision *decision = decision_at(paying_order(), NOW);
    const char *id = decision->order->live_payment_id;
    ck_assert(!order_attempt_reported(
        decision, NEW(AttemptReport, .payment_id = "P1_1", .state = ATTEMPT_REPORT__STATE__CLOSED)));
    ck_assert(!order_attempt_reported(decision,
                                      NEW(AttemptReport, .payment_id = id, .state = ATTEMPT_REPORT__STATE__CHARGED)));
    ck_assert(!order_attempt_reported(decision, NEW(AttemptReport, .payment_id = id)));
    ck_assert(!order_refund_reported(decision,
                                     NEW(RefundReport, .refund_id = "R1_1", .state = REFUND_REPORT__STATE__FAILED)));
    ck_assert(!decision->changed && !decision->messages.count);
}
END_TEST

UNIT(an_order_that_nobody_has_the_means_to_pay_is_cancelled_without_its_provider) {
    Order *order = unpaid_order();
    expect_problem(
        order_start_payment(decision_at(order, NOW), NEW(StartPayment, .provider = "card"), &(Payment *){NULL}), NONE);
    order_timer_due(decision_at(order, order->expires_at), order->expires_at);
    expect_status(order, CANCELLED);
}
END_TEST
