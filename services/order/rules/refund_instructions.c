/* Staff's ways out for a refund that is stuck, has failed or has bounced. */
#include "services/order/rules/rules.h"

#define IS(refund, name) ((refund)->status == REFUND__STATUS__##name)

static Problem *forbid(const struct decision *decision, const Refund *refund, const char *done) {
    return PROBLEM(decision->arena, ILLEGAL_TRANSITION, "A refund that has %s cannot be %s.",
                   pb_enum_name(&refund__status__descriptor, (int)refund->status).text, done);
}

static Units *units_to_ask(struct arena *arena, const Units *earlier) {
    Units *units = PB_NEW(arena, Units, .sku = earlier->sku, .quantity = earlier->quantity);
    if (earlier->returned == earlier->quantity)
        units->origin = UNITS__ORIGIN__SHIPPED;
    else if (earlier->cancelled == earlier->quantity)
        units->origin = UNITS__ORIGIN__UNSENT;
    return units;
}

/* A bounce has freed only the money. */
static Problem *plan_again(const struct decision *decision, const Refund *earlier, struct refund_plan *plan) {
    const Order *order = decision->order;
    IssueRefund *request =
        PB_NEW(decision->arena, IssueRefund, .sum_case = ISSUE_REFUND__SUM_AMOUNT, .amount = earlier->amount);
    if (IS(earlier, BOUNCED))
        request->amount = MIN(earlier->freed, order->refund_owed);
    for (size_t i = 0; IS(earlier, FAILED) && i < earlier->n_lines; i++)
        PB_ADD(decision->arena, request, lines, units_to_ask(decision->arena, earlier->lines[i]));
    request->restock = earlier->restock && request->n_lines;
    request->shipping =
        IS(earlier, FAILED) && earlier->covers_shipping && earlier->amount >= order->shipping_fee + order->shipping_tax;
    request->amount -= request->shipping ? order->shipping_fee + order->shipping_tax : 0;
    if (IS(earlier, BOUNCED) && request->amount == 0)
        return PROBLEM(decision->arena, REFUND_EXCEEDS_PAYMENT, "Its money is no longer owed.");
    Problem *problem = refund_plan_make(decision->arena, order, request, plan);
    if (!problem && IS(earlier, FAILED) && plan->refund->amount != earlier->amount)
        return PROBLEM(decision->arena, REFUND_EXCEEDS_PAYMENT, "Its shipping fee has been refunded since.");
    return problem ? problem : decision_check_size(decision);
}

/* An abandoned refund keeps its id, since the provider may still pay it. The provider is done with any other's. */
static Problem *make_pending_again(struct decision *decision, Refund **refund) {
    Refund *earlier = *refund;
    struct refund_plan plan = {0};
    Problem *problem = earlier->automatic ? decision_check_size(decision) : plan_again(decision, earlier, &plan);
    if (problem)
        return problem;
    g_assert(earlier->automatic || (plan.refund && plan.order));
    const bool is_automatic = earlier->automatic;
    if (!earlier->abandoned) {
        if (!is_automatic)
            order_add_refund(decision, &plan);
        *refund = is_automatic ? order_add_automatic_again(decision, earlier) : plan.refund;
        (*refund)->reason = earlier->reason;
        (*refund)->answers_request = earlier->answers_request;
        earlier->replaced_by = (*refund)->id;
        return NULL;
    }
    if (!is_automatic) {
        decision->order->lines = plan.order->lines;
        earlier->lines = plan.refund->lines;
        earlier->n_lines = plan.refund->n_lines;
        earlier->resends = plan.refund->resends;
        earlier->covers_shipping = plan.refund->covers_shipping;
    }
    earlier->status = REFUND__STATUS__PENDING;
    earlier->abandoned = false;
    earlier->ended_at = 0;
    return NULL;
}

static Problem *abandon(struct decision *decision, Refund *refund) {
    if (!IS(refund, PENDING))
        return IS(refund, FAILED) ? NULL : forbid(decision, refund, "abandoned");
    refund->abandoned = true;
    refund_end(decision, refund, REFUND__STATUS__FAILED, "Staff abandoned it.");
    refund_send(decision, refund, SEND_REFUND__INSTRUCTION__ABANDON);
    return NULL;
}

Problem *order_instruct_refund(struct decision *decision, const InstructRefund *request, Refund **result) {
    Refund *named = *result = order_find_refund(decision->order, request->refund_id);
    if (!named)
        return PROBLEM(decision->arena, NOT_FOUND, "The order has no such refund.");
    if (request->instruction == SEND_REFUND__INSTRUCTION__ABANDON)
        return abandon(decision, named);
    if (*named->replaced_by) { /* a repeat */
        *result = order_find_refund(decision->order, named->replaced_by);
        return NULL;
    }
    const bool confirms = request->instruction == SEND_REFUND__INSTRUCTION__CONFIRM;
    if (IS(named, SUCCEEDED))
        return confirms ? NULL : forbid(decision, named, "sent again");
    Problem *problem = IS(named, PENDING) ? NULL : make_pending_again(decision, result);
    if (problem)
        return problem;
    decision_touch(decision);
    (*result)->confirmed = confirms;
    if (confirms)
        refund_end(decision, *result, REFUND__STATUS__SUCCEEDED, "");
    else if (!named->automatic)
        order_review_status(decision);
    refund_send(decision, *result, request->instruction)->replaces = *result == named ? "" : named->id;
    return NULL;
}
