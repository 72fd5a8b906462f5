/* Hands what the other services report to the rules of the order that it is about. */
#include "common/domain/ids.h"
#include "common/domain/routing.h"
#include "services/order/handlers/handlers.h"

METRIC(forwarded, INFRASTRUCTURE, "orderly_forwarded_items_total",
       "Reports and timers that were passed on to the database that their order has moved to.");

/* The other services know no map: they report to the database that asked. What is about a shard that has left follows
 * it, and what is about a frozen one comes round again until it is clear where the shard will be. */
static void forward(struct fence *fence, const struct work *work, unsigned shard) {
    struct batch *batch = fence->batch;
    const void *report = pb_chosen(work->item);
    if (fence_has_frozen(fence, shard)) {
        batch_send_later(batch, address_of(report, fence->database), work->item->trace, report);
    } else if (fence_new_home(fence, shard)) {
        batch_send(batch, address_of(report, fence_new_home(fence, shard)), work->item->trace, report);
        batch_count(batch, &forwarded, 0);
    } else {
        batch_dead_letter(batch, work, "the order's shard was never in this database");
    }
}

static void lock_order(struct batch *batch, struct work *work) {
    orders_want(batch->state, item_order_id(work->item));
}

/* A rejected order is pruned, and a repeat of its request may be held or refused after that. */
static bool may_be_about_pruned_order(const struct locked_orders *orders, const Item *item) {
    return item_order_id(item) < order_id_make(orders->now - MIN_KEEP_REJECTED, 0, 0) &&
           (item->kind_case == ITEM__KIND_STOCK_HELD || item->kind_case == ITEM__KIND_STOCK_REFUSED ||
            item->kind_case == ITEM__KIND_ORDER_OVERDUE);
}

static void take_report_without_order(struct batch *batch, const struct work *work) {
    if (!may_be_about_pruned_order(batch->state, work->item)) {
        batch_dead_letter(batch, work, "there is no such order");
    } else if (work->item->kind_case == ITEM__KIND_STOCK_HELD) {
        const StockHeld *held = work->item->stock_held;
        const SettleStock *release = PB_NEW(batch->arena, SettleStock, .order_id = held->order_id, .lines = held->lines,
                                            .n_lines = held->n_lines);
        batch_send(batch, address_of(release, NULL), work->item->trace, release);
    }
}

/* NULL, with the item dealt with, unless its order is here. */
static struct decision *begin_report(struct batch *batch, const struct work *work, const char *source) {
    struct locked_orders *orders = batch->state;
    const uint64_t id = item_order_id(work->item);
    struct locked_order *locked = orders_find(orders, id);
    if (!fence_serves_order(orders->fence, id))
        forward(orders->fence, work, order_id_shard(id));
    else if (!locked)
        take_report_without_order(batch, work);
    else
        return decision_begin(orders, locked, (struct cause){source});
    return NULL;
}

static void end_report(struct batch *batch, const struct work *work, const struct decision *decision, bool fits_order) {
    if (fits_order)
        decision_end(batch->state, decision, work->item);
    else
        batch_dead_letter(batch, work, "the report contradicts the order");
}

static void lock_for_hold(struct batch *batch, struct work *work) {
    lock_order(batch, work);
    if (work->item->stock_held->replaces)
        orders_want(batch->state, work->item->stock_held->replaces);
}

static void link_replaced_order(struct batch *batch, const struct work *work, const Order *replacement) {
    struct locked_order *replaced = orders_find(batch->state, replacement->replaces);
    if (!replaced) /* it has just been archived */
        return;
    struct decision *decision = decision_begin(batch->state, replaced, (struct cause){"staff"});
    order_note_replacement(decision, replacement->id);
    decision_end(batch->state, decision, work->item);
}

static void stock_held(struct batch *batch, const struct work *work) {
    struct decision *decision = begin_report(batch, work, "inventory");
    if (!decision)
        return;
    end_report(batch, work, decision, order_stock_held(decision, work->item->stock_held));
    if (decision->waiting && decision->order->accepted_at && decision->order->replaces)
        link_replaced_order(batch, work, decision->order);
}

static void attempt_reported(struct batch *batch, const struct work *work) {
    struct decision *decision = begin_report(batch, work, "provider");
    if (decision)
        end_report(batch, work, decision, order_attempt_reported(decision, work->item->attempt_report));
}

static void refund_reported(struct batch *batch, const struct work *work) {
    struct decision *decision = begin_report(batch, work, "provider");
    if (decision)
        end_report(batch, work, decision, order_refund_reported(decision, work->item->refund_report));
}

static void dispute_reported(struct batch *batch, const struct work *work) {
    struct decision *decision = begin_report(batch, work, "provider");
    if (decision)
        end_report(batch, work, decision, order_dispute_reported(decision, work->item->dispute_report));
}

static void publish_stock_event(struct batch *batch, const struct work *work) {
    events_add_of_stock(&((struct locked_orders *)batch->state)->events, batch, work->item->stock_event);
}

static const char *validate_refusal(const Item *item) {
    return item->stock_refused->problem ? NULL : "the refusal gives no reason";
}

static void stock_refused(struct batch *batch, const struct work *work) {
    struct decision *decision = begin_report(batch, work, "inventory");
    if (!decision)
        return;
    order_stock_refused(decision, work->item->stock_refused->problem);
    decision_end(batch->state, decision, work->item);
}

static void timer_due(struct batch *batch, const struct work *work) {
    struct decision *decision = begin_report(batch, work, "timer");
    if (!decision)
        return;
    order_timer_due(decision, work->item->timer_due->due_at);
    decision_end(batch->state, decision, work->item);
}

static void redrive(struct batch *batch, const struct work *work) {
    struct decision *decision = begin_report(batch, work, "staff");
    if (!decision)
        return;
    order_redrive(decision);
    decision_end(batch->state, decision, work->item);
}

static void order_overdue(struct batch *batch, const struct work *work) {
    struct decision *decision = begin_report(batch, work, "timer");
    if (!decision)
        return;
    if (decision->order->status == ORDER__STATUS__RESERVING) /* its last database may have a clock that is ahead */
        order_reject_now(decision);
    decision_end(batch->state, decision, work->item);
}

static const struct handler handlers[] = {
    {ITEM__KIND_STOCK_HELD, .lock = lock_for_hold, .apply = stock_held},
    {ITEM__KIND_STOCK_REFUSED, .validate = validate_refusal, .lock = lock_order, .apply = stock_refused},
    {ITEM__KIND_ATTEMPT_REPORT, .lock = lock_order, .apply = attempt_reported},
    {ITEM__KIND_REFUND_REPORT, .lock = lock_order, .apply = refund_reported},
    {ITEM__KIND_DISPUTE_REPORT, .lock = lock_order, .apply = dispute_reported},
    {ITEM__KIND_STOCK_EVENT, .apply = publish_stock_event},
    {ITEM__KIND_TIMER_DUE, .lock = lock_order, .apply = timer_due},
    {ITEM__KIND_RECOVER_ORDER, .lock = lock_order, .apply = redrive},
    {ITEM__KIND_ORDER_OVERDUE, .lock = lock_order, .apply = order_overdue},
    {0},
};
const struct handler_table order_saga_handlers = {handlers, .begin = begin_with_orders, .load = load_orders,
                                                  .save = save_orders};
