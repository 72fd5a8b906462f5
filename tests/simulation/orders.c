#include "tests/simulation/world.h"

int64_t moves_made[STATUS_COUNT][TRIGGER_COUNT][STATUS_COUNT];

/* The linker sends the rules' calls of decision_change_status here. */
void real_step_move(struct decision *decision, enum trigger trigger) __asm__("__real_decision_change_status");
void counted_step_move(struct decision *decision, enum trigger trigger) __asm__("__wrap_decision_change_status");

void counted_step_move(struct decision *decision, enum trigger trigger) {
    const Order *order = decision->order;
    REQUIRE(decision_allows(decision, trigger), "P6: trigger %d met a %s order", trigger,
            status_name(order->status).text);
    moves_made[order->status][trigger][IS(order, REFUNDING) ? order->status_before_refunding : 0]++;
    real_step_move(decision, trigger);
}

static struct decision *begin_step(const struct order_row *row, const char *source) {
    return ARENA_NEW(&world.arena, struct decision, .arena = &world.arena, .policy = &world.policy, .now = world.now,
                     .order = PB_UNPACK(&world.arena, Order, row->document), .cause = {source});
}

static void end_step(struct order_row *row, const struct decision *decision) {
    const bytes document = pb_pack(&world.arena, decision->order);
    REQUIRE(decision->changed == !bytes_equal(document, row->document),
            "a change is not marked, and would not be saved");
    check_step(row->order, decision);
    row->order = decision->order;
    row->document = document;
    EACH (message, decision->messages)
        post(*message);
    EACH (event, decision->events)
        row->paid_events += same(*event, "order.paid");
    check_order(row);
}

static void reject_if_overdue(void *row) {
    struct decision *decision = begin_step(row, NULL);
    order_reject_if_overdue(decision);
    end_step(row, decision);
}

static struct order_row *find_key(const struct request *request) {
    EACH (row, world.orders)
        if (same((*row)->key, request->key) && !IS((*row)->order, REJECTED))
            return *row;
    return NULL;
}

void orders_place(void *subject) {
    struct request *request = subject;
    if (request->was_read) /* the inbox outlasts the deadline */
        return;
    request->was_read = true;
    if (find_key(request))
        reject_if_overdue(find_key(request));
    request->row = find_key(request);
    if (request->row || world.now >= request->deadline)
        return;
    Order *order = order_new(&world.arena, request->place, world.orders.count + 1, world.now,
                             NEW(Reservation, .deadline = request->deadline));
    request->made_order = true;
    request->row = ARENA_NEW(&world.arena, struct order_row, order, pb_pack(&world.arena, order), request->key);
    ADD(world.orders, request->row);
    post(order_hold_request(&world.arena, order, request->place));
    at_time(request->deadline + some_delay(), reject_if_overdue, request->row);
}

static uint64_t order_of(const Item *item) {
    switch (item->kind_case) {
    case ITEM__KIND_STOCK_HELD:
        return item->stock_held->order_id;
    case ITEM__KIND_STOCK_REFUSED:
        return item->stock_refused->order_id;
    case ITEM__KIND_ATTEMPT_REPORT:
        return item->attempt_report->order_id;
    case ITEM__KIND_REFUND_REPORT:
        return item->refund_report->order_id;
    default:
        return item->timer_due->subject_id;
    }
}

void orders_receive(void *subject) {
    const Item *item = subject;
    struct order_row *row = world.orders.at[order_of(item) - 1];
    struct decision *decision = begin_step(row, "service");
    bool fits = true;
    if (item->kind_case == ITEM__KIND_STOCK_HELD)
        fits = order_stock_held(decision, item->stock_held);
    else if (item->kind_case == ITEM__KIND_STOCK_REFUSED)
        order_stock_refused(decision, item->stock_refused->problem);
    else if (item->kind_case == ITEM__KIND_ATTEMPT_REPORT)
        fits = order_attempt_reported(decision, item->attempt_report);
    else if (item->kind_case == ITEM__KIND_REFUND_REPORT)
        fits = order_refund_reported(decision, item->refund_report);
    else
        order_timer_due(decision, item->timer_due->due_at);
    REQUIRE(fits, "an honest %s would become a dead letter", pb_type_name(pb_chosen(item)));
    end_step(row, decision);
}

static Problem *apply(struct decision *decision, const ChangeOrder *change) {
    switch (change->change_case) {
    case CHANGE_ORDER__CHANGE_START_PAYMENT:
        return order_start_payment(decision, change->start_payment, &(Payment *){NULL});
    case CHANGE_ORDER__CHANGE_CANCEL:
        return order_cancel(decision,
                            change->cancel->force ? CANCELLATION__REASON__OPERATOR : CANCELLATION__REASON__BUYER,
                            change->cancel->force);
    case CHANGE_ORDER__CHANGE_PREPARE:
        return order_prepare(decision);
    case CHANGE_ORDER__CHANGE_SHIP:
        return order_ship(decision, change->ship);
    case CHANGE_ORDER__CHANGE_COMPLETE:
        return order_complete(decision);
    case CHANGE_ORDER__CHANGE_ASK_REFUND:
        return order_ask_refund(decision, change->ask_refund);
    case CHANGE_ORDER__CHANGE_DENY_REFUND:
        return order_deny_refund(decision);
    default:
        return order_issue_refund(decision, change->issue_refund, &(Refund *){NULL});
    }
}

Problem *orders_change(struct order_row *row, const void *change) {
    const ChangeOrder *request = pb_choose(NEW(ChangeOrder), change);
    struct decision *decision = begin_step(row, "person");
    Problem *problem = apply(decision, request);
    REQUIRE(!problem || !decision->changed || same(decision->cause.source, "timer"), "a refused %s changed the order",
            pb_type_name(change));
    end_step(row, decision);

    struct decision *repeat = begin_step(row, "person");
    const Problem *second = apply(repeat, request);
    REQUIRE(!second == !problem && !repeat->changed && !repeat->messages.count && !repeat->events.count,
            "%s is not safe to repeat", pb_type_name(change));
    return problem;
}

void orders_mend(void *row) {
    struct decision *decision = begin_step(row, "person");
    if (chance(10))
        order_force_close(decision);
    else if (chance(50))
        order_recheck(decision);
    else
        order_redrive(decision);
    end_step(row, decision);
}
