/* Changes whose caller waits. */
#include "common/domain/problem.h"
#include "services/order/handlers/handlers.h"

enum { BY_BUYER, BY_STAFF };
METRIC(illegal, BUSINESS, "orderly_illegal_transitions_total",
       "Changes refused because the order's status forbids them.", "source",
       .label_values = {[BY_BUYER] = "buyer", [BY_STAFF] = "staff"});

/* Runs the rule. `body` starts as the order, and becomes what the change made, if it makes something. */
static Problem *apply(struct decision *decision, const ChangeOrder *change, void **body) {
    switch (change->change_case) {
    case CHANGE_ORDER__CHANGE_START_PAYMENT: {
        Payment *attempt = NULL;
        Problem *problem = order_start_payment(decision, change->start_payment, &attempt);
        *body = attempt;
        return problem;
    }
    case CHANGE_ORDER__CHANGE_ISSUE_REFUND: {
        Refund *refund = NULL;
        decision->cause.reason = change->issue_refund->reason;
        Problem *problem = order_issue_refund(decision, change->issue_refund, &refund);
        *body = refund;
        return problem;
    }
    case CHANGE_ORDER__CHANGE_BOOK_PAYMENT: {
        Payment *booked = NULL;
        Problem *problem = order_book_payment(decision, change->book_payment, &booked);
        *body = booked;
        return problem;
    }
    case CHANGE_ORDER__CHANGE_INSTRUCT_REFUND: {
        Refund *refund = NULL;
        Problem *problem = order_instruct_refund(decision, change->instruct_refund, &refund);
        *body = refund;
        return problem;
    }
    case CHANGE_ORDER__CHANGE_EXTEND:
        return order_extend(decision, change->extend->expires_at);
    case CHANGE_ORDER__CHANGE_PREVIEW_REFUND: {
        RefundPreview *preview = NULL;
        Problem *problem = order_preview_refund(decision, change->preview_refund->request, &preview);
        *body = preview;
        return problem;
    }
    case CHANGE_ORDER__CHANGE_RESTOCK: {
        Restock *restock = NULL;
        Problem *problem = order_restock(decision, change->restock, &restock);
        *body = restock;
        return problem;
    }
    case CHANGE_ORDER__CHANGE_CANCEL:
        if (change->cancel->is_by_back_end && decision->order->placed_by != ORDER__PLACER__STAFF)
            return PROBLEM(decision->arena, FORBIDDEN,
                           "Cancelling an order that its buyer placed needs the scope operate.");
        decision->cause.reason = change->cancel->reason;
        if (change->cancel->force)
            return order_force_close(decision);
        return order_cancel(decision, *change->buyer ? CANCELLATION__REASON__BUYER : CANCELLATION__REASON__OPERATOR,
                            false);
    case CHANGE_ORDER__CHANGE_DENY_REFUND:
        decision->cause.reason = *change->deny_refund->reason ? change->deny_refund->reason : "refund_denied";
        return order_deny_refund(decision, change->deny_refund);
    case CHANGE_ORDER__CHANGE_PREPARE:
        return order_prepare(decision, change->prepare->force);
    case CHANGE_ORDER__CHANGE_SHIP:
        return order_ship(decision, change->ship);
    case CHANGE_ORDER__CHANGE_COMPLETE:
        return order_complete(decision);
    case CHANGE_ORDER__CHANGE_CORRECT:
        return order_correct(decision, change->correct, *change->buyer);
    case CHANGE_ORDER__CHANGE_ASK_REFUND:
        return order_ask_refund(decision, change->ask_refund);
    case CHANGE_ORDER__CHANGE_RECHECK:
        order_recheck(decision);
        return NULL;
    case CHANGE_ORDER__CHANGE_REDRIVE:
        order_redrive(decision);
        return NULL;
    default:
        g_assert_not_reached();
    }
}

static const char *validate(const Item *item) {
    const ChangeOrder *change = item->change_order;
    return change->change_case == CHANGE_ORDER__CHANGE_PREVIEW_REFUND && !change->preview_refund->request
               ? "the preview has no request"
               : NULL;
}

static void lock_order(struct batch *batch, struct work *work) {
    orders_want(batch->state, work->item->change_order->order_id);
}

static void change_order(struct batch *batch, const struct work *work) {
    struct locked_orders *orders = batch->state;
    const ChangeOrder *change = work->item->change_order;
    if (!fence_serves_order(orders->fence, change->order_id)) {
        fence_turn_away(orders->fence, work, NULL);
        return;
    }
    struct locked_order *locked = orders_find(orders, change->order_id);
    if (!locked || !order_is_open_to(locked->order, change)) {
        batch_answer(batch, work, no_such_order(batch->arena));
        return;
    }
    if (change->change_case == CHANGE_ORDER__CHANGE__NOT_SET) {
        batch_answer_too_new(batch, work);
        return;
    }
    struct decision *decision = decision_begin(
        orders, locked, *change->buyer ? (struct cause){"buyer"} : (struct cause){"staff", work->item->actor});
    void *body = locked->order;
    Problem *problem = apply(decision, change, &body);
    decision_end(orders, decision, work->item);
    if (problem && problem->code == PROBLEM__CODE__ILLEGAL_TRANSITION)
        batch_count(batch, &illegal, *change->buyer ? BY_BUYER : BY_STAFF);
    const bool made_something = body != locked->order && change->change_case != CHANGE_ORDER__CHANGE_PREVIEW_REFUND &&
                                change->change_case != CHANGE_ORDER__CHANGE_INSTRUCT_REFUND;
    batch_answer(batch, work, problem ? problem : body, .created = made_something,
                 .replayed = made_something && !decision->changed);
}

static const struct handler handlers[] = {
    {ITEM__KIND_CHANGE_ORDER, .validate = validate, .lock = lock_order, .apply = change_order},
    {ITEM__KIND_ERASE_BUYER, .lock = lock_for_erasure, .apply = erase_orders},
    {0},
};
const struct handler_table order_change_handlers = {handlers, .begin = begin_with_orders, .load = load_orders,
                                                    .save = save_orders};
