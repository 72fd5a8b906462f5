#include "common/domain/routing.h"
#include "services/order/handlers/handlers.h"

METRIC(status_changes, BUSINESS, "orderly_order_transitions_total", "Changes of status, by the new status.", "to",
       &order__status__descriptor);
METRIC(placed, BUSINESS, "orderly_orders_placed_total", "Orders that got their stock.", .live = READING__KIND__PLACED);
METRIC(paid, BUSINESS, "orderly_orders_paid_total", "Orders that were paid.", .live = READING__KIND__PAID);
METRIC(cancelled, BUSINESS, "orderly_orders_cancelled_total", "Orders that were cancelled, or expired.", "reason",
       &cancellation__reason__descriptor, .live = READING__KIND__CANCELLED);

METRIC(restocks, BUSINESS, "orderly_restocks_total", "Times that staff put refunded units back on sale by themselves.");

struct decision *decision_begin(struct locked_orders *orders, struct locked_order *locked, struct cause cause) {
    return ARENA_NEW(orders->batch->arena, struct decision, .arena = orders->batch->arena,
                     .policy = orders->batch->context, .now = orders->now, .order = locked->order, .cause = cause);
}

static void send_message(const struct locked_orders *orders, bytes trace, void *message) {
    if (((ProtobufCMessage *)message)->descriptor == &set_timer__descriptor)
        ((SetTimer *)message)->queue = address_of(&(TimerDue)TIMER_DUE__INIT, orders->fence->database);
    batch_send(orders->batch, address_of(message, NULL), trace, message);
}

static void tell_sellers(const struct locked_orders *orders, const Order *order, bytes trace) {
    for (size_t i = 0; i < order->n_lines; i++) {
        const char *seller = order->lines[i]->seller;
        if (*seller && (i == 0 || strcmp(seller, order->lines[i - 1]->seller) != 0)) /* other repeats do no harm */
            send_message(orders, trace,
                         PB_NEW(orders->batch->arena, SellerOrderChanged, .seller = seller, .order_id = order->id,
                                .version = order->version, .status = order->status));
    }
}

/* Answers the request that made the order, if its gateway is still there. If not, a poll will find the outcome. */
static void tell_waiting_gateway(struct batch *batch, const Order *order, const Reservation *waiting) {
    if (waiting->refusal)
        batch_answer_to(batch, waiting->gateway, waiting->call_id, waiting->refusal, .created = true);
    else
        batch_answer_to(batch, waiting->gateway, waiting->call_id, order, .created = true);
}

static void count_event(struct batch *batch, const Order *order, const char *type) {
    if (strcmp(type, "order.placed") == 0)
        batch_count(batch, &placed, 0);
    else if (strcmp(type, "order.paid") == 0)
        batch_count(batch, &paid, 0);
    else if (strcmp(type, "order.cancelled") == 0)
        batch_count(batch, &cancelled, order->cancel_reason);
    else if (strcmp(type, "order.restocked") == 0)
        batch_count(batch, &restocks, 0);
}

void decision_end(struct locked_orders *orders, const struct decision *decision, const Item *item) {
    struct batch *batch = orders->batch;
    const Order *order = decision->order;
    struct locked_order *locked = orders_find(orders, order->id);
    /* A caller's own trace, or a sampled one, goes on. Anything else continues the trace of the placement. */
    const bytes trace = item && trace_context_of(item->trace) ? item->trace : order->trace;
    EACH (change, decision->status_changes) {
        LIST_ADD(batch->arena, locked->status_changes, *change);
        batch_count(batch, &status_changes, change->to);
        batch_log(batch, "order changed", LOG_ID("order_id", order->id), LOG_TEXT("to", status_name(change->to).text),
                  LOG_TEXT("source", change->cause.source), LOG_TRACE(trace));
    }
    EACH (message, decision->messages)
        send_message(orders, trace, *message);
    EACH (event, decision->events) {
        events_add(&orders->events, batch, order, event, orders->now);
        count_event(batch, order, event->type);
    }
    if (decision->status_changes.count || decision->repeats_status)
        tell_sellers(orders, order, trace);
    if (decision->not_to_overtake)
        db_add_row(batch->db, &orders->settlements, DB_TEXT(order->buyer),
                   DB_BYTES(pb_pack(batch->arena, decision->not_to_overtake)));
    if (decision->new_reference)
        db_add_row(batch->db, &orders->references, DB_TEXT(decision->new_reference), DB_INT(order->id));
    if (decision->waiting)
        tell_waiting_gateway(batch, order, decision->waiting);
    else if (decision->changed && status_is_accepted(order->status))
        locked->must_announce = true;
}

void reject_if_overdue(struct locked_orders *orders, struct locked_order *locked) {
    if (!locked || locked->order->status != ORDER__STATUS__RESERVING)
        return;
    struct decision *decision = decision_begin(orders, locked, (struct cause){0});
    order_reject_if_overdue(decision);
    decision_end(orders, decision, NULL);
}

void answer_request(struct batch *batch, const struct work *work, struct request_outcome outcome, bool replayed) {
    if (outcome.refusal)
        batch_answer(batch, work, outcome.refusal, .replayed = replayed);
    else
        batch_answer(batch, work, outcome.order, .replayed = replayed);
}

void begin_with_orders(struct batch *batch) {
    batch->state = orders_begin(batch);
}

void load_orders(struct batch *batch) {
    orders_lock(batch->state);
}

void save_orders(struct batch *batch) {
    orders_save(batch->state);
}
