#include "common/domain/page.h"
#include "order_statements.h"
#include "services/order/desk.h"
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
        return PROBLEM(step->arena, UNAVAILABLE, "This replica does not know that change yet. Repeat the request.");
    }
}

/* Only staff's remedies reach an order that was never accepted. */
static bool reaches(const ChangeOrder *change, const Order *order) {
    const bool is_remedy = change->change_case == CHANGE_ORDER__CHANGE_RECHECK ||
                           change->change_case == CHANGE_ORDER__CHANGE_REDRIVE ||
                           (change->change_case == CHANGE_ORDER__CHANGE_CANCEL && change->cancel->force);
    return order_is_visible_to(order, change->buyer) && (is_remedy || status_is_accepted(order->status));
}

static void change_order(struct desk *desk, const struct work *work) {
    struct batch *batch = desk->batch;
    const ChangeOrder *change = work->item->change_order;
    if (!fence_serves_order(desk->fence, change->order_id)) {
        fence_turn_away(desk->fence, work, NULL);
        return;
    }
    struct folder *folder = desk_find(desk, change->order_id);
    if (!folder || !reaches(change, folder->order)) {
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

/* One page of a buyer's orders; the caller asks again for the next. */
struct erasure {
    const struct work *work;
    LIST(uint64_t) order_ids;
    bool has_more;
};

static struct erasure find_orders_to_erase(struct desk *desk, const struct work *work) {
    struct batch *batch = desk->batch;
    const EraseBuyer *request = work->item->erase_buyer;
    struct erasure erasure = {work};
    struct page page = page_start(batch->arena, (int64_t)request->before, PAGE_MAX_LIMIT);
    struct db_rows *rows =
        db_query(batch->db, &sql_find_by_buyer, DB_TEXT(request->buyer), DB_TEXT(NULL), DB_INT(0), PAGE_BOUNDS(page));
    while (page_next(&page, rows)) {
        LIST_ADD(batch->arena, erasure.order_ids, (uint64_t)page.last_id);
        desk_want(desk, (uint64_t)page.last_id);
    }
    erasure.has_more = *page.next_cursor;
    return erasure;
}

static void erase(struct desk *desk, const struct erasure *erasure) {
    Erasure *result = PB_NEW(desk->batch->arena, Erasure, .buyer = erasure->work->item->erase_buyer->buyer);
    if (!fence_serves_buyer(desk->fence, result->buyer)) {
        fence_turn_away(desk->fence, erasure->work, NULL);
        return;
    }
    EACH (id, erasure->order_ids) {
        struct folder *folder = desk_find(desk, *id);
        if (!folder)
            continue;
        struct step *step = desk_begin_step(desk, folder, (struct cause){"staff", erasure->work->item->actor});
        order_erase(step);
        desk_end_step(desk, folder, step, erasure->work->item);
        result->orders_erased += step->changed;
        result->continue_before = erasure->has_more ? *id : 0;
    }
    batch_answer(desk->batch, erasure->work, result);
}

void order_handle_changes(struct batch *batch) {
    struct desk *desk = desk_new(batch);
    LIST(struct erasure) erasures = {0};
    EACH_WORK (work, batch) {
        if (work->item->kind_case == ITEM__KIND_CHANGE_ORDER)
            desk_want(desk, work->item->change_order->order_id);
        else if (work->item->kind_case == ITEM__KIND_ERASE_BUYER)
            LIST_ADD(batch->arena, erasures, find_orders_to_erase(desk, work));
        else
            batch_set_aside_unexpected(batch, work);
    }
    desk_lock(desk);
    EACH_WORK (work, batch)
        if (work->item->kind_case == ITEM__KIND_CHANGE_ORDER)
            change_order(desk, work);
    EACH (erasure, erasures)
        erase(desk, erasure);
    desk_save(desk);
}
