/* Changes whose caller waits. */
#include "services/order/desk.h"
#include "services/order/erasure.h"
#include "services/order/handlers.h"
#include "services/order/rules/rules.h"

enum { BY_BUYER, BY_STAFF };
METRIC(illegal, BUSINESS, "orderly_illegal_transitions_total",
       "Changes refused because the order's status forbids them.", "source",
       .label_values = {[BY_BUYER] = "buyer", [BY_STAFF] = "staff"});

/* Runs the rule. `body` starts as the order, and becomes what the change made, if it makes something. */
static Problem *apply(struct step *step, const ChangeOrder *change, void **body) {
    switch (change->change_case) {
    case CHANGE_ORDER__CHANGE_START_PAYMENT: {
        Payment *attempt = NULL;
        Problem *problem = order_start_payment(step, change->start_payment, &attempt);
        *body = attempt;
        return problem;
    }
    case CHANGE_ORDER__CHANGE_ISSUE_REFUND: {
        Refund *refund = NULL;
        step->cause.reason = change->issue_refund->reason;
        Problem *problem = order_issue_refund(step, change->issue_refund, &refund);
        *body = refund;
        return problem;
    }
    case CHANGE_ORDER__CHANGE_CANCEL:
        step->cause.reason = change->cancel->reason;
        if (change->cancel->force)
            return order_force_close(step);
        return order_cancel(step, *change->buyer ? CANCELLATION__REASON__BUYER : CANCELLATION__REASON__OPERATOR, false);
    case CHANGE_ORDER__CHANGE_DENY_REFUND:
        step->cause.reason = *change->deny_refund->reason ? change->deny_refund->reason : "refund_denied";
        return order_deny_refund(step);
    case CHANGE_ORDER__CHANGE_PREPARE:
        return order_prepare(step);
    case CHANGE_ORDER__CHANGE_SHIP:
        return order_ship(step, change->ship);
    case CHANGE_ORDER__CHANGE_COMPLETE:
        return order_complete(step);
    case CHANGE_ORDER__CHANGE_CORRECT:
        return order_correct(step, change->correct);
    case CHANGE_ORDER__CHANGE_ASK_REFUND:
        return order_ask_refund(step, change->ask_refund);
    case CHANGE_ORDER__CHANGE_RECHECK:
        order_recheck(step);
        return NULL;
    case CHANGE_ORDER__CHANGE_REDRIVE:
        order_redrive(step);
        return NULL;
    default:
        return problem_too_new(step->arena);
    }
}

static void change_order(struct desk *desk, const struct work *work) {
    struct batch *batch = desk->batch;
    const ChangeOrder *change = work->item->change_order;
    if (!fence_serves_order(desk->fence, change->order_id)) {
        fence_turn_away(desk->fence, work, NULL);
        return;
    }
    struct folder *folder = desk_find(desk, change->order_id);
    if (!folder || !order_is_open_to(folder->order, change)) {
        batch_answer(batch, work, no_such_order(batch->arena));
        return;
    }
    struct step *step = desk_begin_step(
        desk, folder, *change->buyer ? (struct cause){"buyer"} : (struct cause){"staff", work->item->actor});
    void *body = folder->order;
    Problem *problem = apply(step, change, &body);
    desk_end_step(desk, folder, step, work->item);
    if (problem && problem->code == PROBLEM__CODE__ILLEGAL_TRANSITION)
        batch_count(batch, &illegal, *change->buyer ? BY_BUYER : BY_STAFF);
    Answer *answer = PB_NEW(batch->arena, Answer, .call_id = work->item->call_id, .created = body != folder->order,
                            .replayed = body != folder->order && !step->changed);
    batch_answer_to(batch, work->envelope->sender, pb_choose(answer, problem ? problem : body));
}

void order_handle_changes(struct batch *batch) {
    struct desk *desk = desk_new(batch);
    LIST(struct erasure) erasures = {0};
    EACH_WORK (work, batch) {
        if (work->item->kind_case == ITEM__KIND_CHANGE_ORDER)
            desk_want(desk, work->item->change_order->order_id);
        else if (work->item->kind_case == ITEM__KIND_ERASE_BUYER)
            LIST_ADD(batch->arena, erasures, erasure_prepare(desk, work));
        else
            batch_set_aside_unexpected(batch, work);
    }
    desk_lock(desk);
    EACH_WORK (work, batch)
        if (work->item->kind_case == ITEM__KIND_CHANGE_ORDER)
            change_order(desk, work);
    EACH (erasure, erasures)
        erasure_carry_out(desk, erasure);
    desk_save(desk);
}
