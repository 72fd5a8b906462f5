/* A buyer asks for a refund, and staff decide. */
#include "common/domain/problem.h"
#include "services/order/rules/rules.h"

#include <string.h>

int64_t units_requested(const Order *order, const Line *line) {
    int64_t requested = 0;
    if (order->refund_request)
        EACH_IN (units, order->refund_request, lines)
            requested += strcmp(units->sku, line->sku) == 0 ? units->quantity - units->returned : 0;
    return MIN(requested, line->unsent);
}

bool refund_answers_request(const Order *order, const Refund *refund) {
    const RefundRequest *request = order->refund_request;
    if (!request || order_is_all_promised(order))
        return request;
    if (refund->resends > 0 && refund->resends == refund->amount)
        return false;
    EACH_IN (asked, request, lines)
        EACH_IN (given, refund, lines)
            if (strcmp(asked->sku, given->sku) == 0)
                return true;
    return !request->n_lines || !refund->n_lines;
}

Problem *order_ask_refund(struct decision *decision, const AskRefund *request) {
    Order *order = decision->order;
    const RefundRequest *open = order->refund_request;
    if (order->status == ORDER__STATUS__REFUNDING || order->status == ORDER__STATUS__REFUNDED ||
        (open && units_are_same(open->lines, open->n_lines, request->lines, request->n_lines)))
        return NULL;
    if (!decision_allows(decision, ON_REFUND))
        return decision_forbids(decision, "refunded");
    struct refund_plan plan;
    Problem *problem = refund_plan_make(
        decision->arena, order,
        PB_NEW(decision->arena, IssueRefund, .lines = request->lines, .n_lines = request->n_lines), &plan);
    if (problem)
        return problem;
    order->refund_request =
        PB_NEW(decision->arena, RefundRequest, .reason = request->reason, .requested_at = decision->now,
               .lines = plan.refund->lines, .n_lines = request->n_lines);
    order->refund_was_denied = false;
    decision_touch(decision);
    decision_emit(decision, "order.refund_requested");
    order_review_status(decision);
    return NULL;
}

Problem *order_deny_refund(struct decision *decision, const DenyRefund *request) {
    Order *order = decision->order;
    if (order->refund_request) {
        order->denied_refund_request = g_steal_pointer(&order->refund_request);
        order->denied_refund_request->denied_at = decision->now;
        order->denied_refund_request->denial_reason = request->reason;
        order->refund_was_denied = true;
        decision_touch(decision);
        decision_emit(decision, "order.refund_denied");
        order_review_status(decision);
    }
    return order->refund_was_denied ? NULL
                                    : PROBLEM(decision->arena, ILLEGAL_TRANSITION, "The buyer has no open request.");
}
