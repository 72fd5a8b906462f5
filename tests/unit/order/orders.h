/* Orders of three kettles at 1000 USD cents, brought to a status by the real rules. */
#pragma once

#include "services/order/rules/rules.h"
#include "tests/support/unit.h"

#define NOW DAYS(21000)
#define DEADLINE (NOW + SECONDS(30))
#define PAY_WINDOW MINUTES(15)
#define CLOSE_GRACE MINUTES(30)

#define NEW(Type, ...) PB_NEW(test_arena, Type, __VA_ARGS__)
#define expect_status(order, name) ck_assert_int_eq((order)->status, ORDER__STATUS__##name)
#define expect_problem(problem, name) ck_assert_int_eq(code_of(problem), PROBLEM__CODE__##name)
/* The decision's one message of that type, or NULL. */
#define SENT(decision, Type) ((const Type *)sent(decision, #Type))

struct decision *decision_at(Order *order, int64_t now);
const void *sent(const struct decision *decision, const char *type);
Problem__Code code_of(const Problem *problem);

StockHeld *kettles_held(int64_t price);
Order *reserving_order(const PlaceOrder *request);
Order *unpaid_order(void);
Order *paying_order(void);
Order *paid_order(void);

struct decision *attempt_reported(Order *order, size_t attempt, AttemptReport__State state);
struct decision *charged(Order *order, const char *reference, int64_t amount);
/* Each is under a new key. */
IssueRefund *refund_of_amount(int64_t amount);
IssueRefund *refund_of_kettles(int64_t quantity);
Refund *issued(Order *order, const IssueRefund *request);
struct decision *refund_reported(Order *order, const Refund *refund, RefundReport__State state);
