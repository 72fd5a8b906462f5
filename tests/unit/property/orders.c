#include "tests/unit/property/world.h"

int64_t moves_made[STATUS_COUNT][TRIGGER_COUNT][STATUS_COUNT];

/* The linker sends the rules' calls of step_move here. */
void real_step_move(struct step *step, enum trigger trigger) __asm__("__real_step_move");
void counted_step_move(struct step *step, enum trigger trigger) __asm__("__wrap_step_move");

void counted_step_move(struct step *step, enum trigger trigger) {
    const Order *order = step->order;
    REQUIRE(step_allows(step, trigger), "P6: trigger %d met a %s order", trigger, status_name(order->status).text);
    moves_made[order->status][trigger][IS(order, REFUNDING) ? order->status_before_refunding : 0]++;
    real_step_move(step, trigger);
}

static struct step *begin_step(const struct order_row *row, const char *source) {
    return ARENA_NEW(&world.arena, struct step, .arena = &world.arena, .policy = &world.policy, .now = world.now,
                     .order = PB_UNPACK(&world.arena, Order, row->document), .cause = {source});
}

static void end_step(struct order_row *row, const struct step *step) {
    const bytes document = pb_pack(&world.arena, step->order);
    REQUIRE(step->changed == !bytes_equal(document, row->document), "a change is not marked, and would not be saved");
    check_step(row->order, step);
    row->order = step->order;
    row->document = document;
    EACH (message, step->messages)
        post(*message);
    EACH (event, step->events)
        row->paid_events += same(*event, "order.paid");
    check_order(row);
}

static void reject_if_overdue(void *row) {
    struct step *step = begin_step(row, NULL);
    order_reject_if_overdue(step);
    end_step(row, step);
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
    struct step *step = begin_step(row, "service");
    bool fits = true;
    if (item->kind_case == ITEM__KIND_STOCK_HELD)
        fits = order_stock_held(step, item->stock_held);
    else if (item->kind_case == ITEM__KIND_STOCK_REFUSED)
        order_stock_refused(step, item->stock_refused->problem);
    else if (item->kind_case == ITEM__KIND_ATTEMPT_REPORT)
        fits = order_attempt_reported(step, item->attempt_report);
    else if (item->kind_case == ITEM__KIND_REFUND_REPORT)
        fits = order_refund_reported(step, item->refund_report);
    else
        order_timer_due(step, item->timer_due->due_at);
    REQUIRE(fits, "an honest %s would become a dead letter", pb_type_name(pb_chosen(item)));
    end_step(row, step);
}

static Problem *apply(struct step *step, const ChangeOrder *change) {
    switch (change->change_case) {
    case CHANGE_ORDER__CHANGE_START_PAYMENT:
        return order_start_payment(step, change->start_payment, &(Payment *){NULL});
    case CHANGE_ORDER__CHANGE_CANCEL:
        return order_cancel(step, change->cancel->force ? CANCELLATION__REASON__OPERATOR : CANCELLATION__REASON__BUYER,
                            change->cancel->force);
    case CHANGE_ORDER__CHANGE_PREPARE:
        return order_prepare(step);
    case CHANGE_ORDER__CHANGE_SHIP:
        return order_ship(step, change->ship);
    case CHANGE_ORDER__CHANGE_COMPLETE:
        return order_complete(step);
    case CHANGE_ORDER__CHANGE_ASK_REFUND:
        return order_ask_refund(step, change->ask_refund);
    case CHANGE_ORDER__CHANGE_DENY_REFUND:
        return order_deny_refund(step);
    default:
        return order_issue_refund(step, change->issue_refund, &(Refund *){NULL});
    }
}

Problem *orders_change(struct order_row *row, const void *change) {
    const ChangeOrder *request = pb_choose(NEW(ChangeOrder), change);
    struct step *step = begin_step(row, "person");
    Problem *problem = apply(step, request);
    REQUIRE(!problem || !step->changed || same(step->cause.source, "timer"), "a refused %s changed the order",
            pb_type_name(change));
    end_step(row, step);

    struct step *repeat = begin_step(row, "person");
    const Problem *second = apply(repeat, request);
    REQUIRE(!second == !problem && !repeat->changed && !repeat->messages.count && !repeat->events.count,
            "%s is not safe to repeat", pb_type_name(change));
    return problem;
}

void orders_mend(void *row) {
    struct step *step = begin_step(row, "person");
    if (chance(10))
        order_force_close(step);
    else if (chance(50))
        order_recheck(step);
    else
        order_redrive(step);
    end_step(row, step);
}
