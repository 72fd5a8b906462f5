#include "services/order/desk.h"

#include "common/domain/addresses.h"
#include "order_statements.h"
#include "services/order/rules/rules.h"
#include "services/order/store.h"

#include <string.h>

METRIC(status_changes, BUSINESS, "orderly_order_transitions_total", "Changes of status, by the new status.", "to",
       &order__status__descriptor);
METRIC(placed, BUSINESS, "orderly_orders_placed_total", "Orders that got their stock.", .live = READING__KIND__PLACED);
METRIC(paid, BUSINESS, "orderly_orders_paid_total", "Orders that were paid.", .live = READING__KIND__PAID);
METRIC(cancelled, BUSINESS, "orderly_orders_cancelled_total", "Orders that were cancelled, or expired.", "reason",
       &cancellation__reason__descriptor, .live = READING__KIND__CANCELLED);

static guint hash_key(const void *key) {
    const struct folder *folder = key;
    guint part = 0;
    memcpy(&part, folder->key_digest.data, MIN(sizeof part, folder->key_digest.len));
    return part ^ g_str_hash(folder->order->buyer);
}

static gboolean is_same_key(const void *first, const void *second) {
    const struct folder *a = first, *b = second;
    return bytes_equal(a->key_digest, b->key_digest) && strcmp(a->order->buyer, b->order->buyer) == 0;
}

struct desk *desk_new(struct batch *batch) {
    return ARENA_NEW(batch->arena, struct desk, .batch = batch, .fence = fence_raise(batch),
                     .by_id = arena_table_by_id(batch->arena),
                     .by_key = arena_table(batch->arena, hash_key, is_same_key));
}

void desk_want(struct desk *desk, uint64_t order_id) {
    db_add_row(desk->batch->db, &desk->wanted, DB_INT(order_id), DB_TEXT(NULL), DB_BYTES(BYTES(NULL, 0)));
}

void desk_want_key(struct desk *desk, const char *buyer, bytes key_digest) {
    const struct db_value no_id = {DB_TYPE_INT, .is_null = true};
    db_add_row(desk->batch->db, &desk->wanted, no_id, DB_TEXT(buyer), DB_BYTES(key_digest));
}

static void add_folder(struct desk *desk, Order *order, bytes key_digest, int64_t stored_version) {
    struct folder *folder = ARENA_NEW(desk->batch->arena, struct folder, order, key_digest,
                                      .had_refund_request = order->refund_request, .stored_version = stored_version);
    LIST_ADD(desk->batch->arena, desk->folders, folder);
    g_hash_table_insert(desk->by_id, ID_KEY(order->id), folder);
    if (key_digest.len)
        g_hash_table_add(desk->by_key, folder);
}

void desk_lock(struct desk *desk) {
    struct db *db = desk->batch->db;
    struct db_rows *rows = db_query_columns(db, &sql_lock_orders, &desk->wanted);
    desk->now = db_now(db);
    while (db_next(rows)) {
        Order *order = store_read_order(desk->batch, rows);
        if (order)
            add_folder(desk, order, db_bytes(rows, "key_digest"), order->version);
    }
}

struct folder *desk_find(const struct desk *desk, uint64_t order_id) {
    return g_hash_table_lookup(desk->by_id, ID_KEY(order_id));
}

struct folder *desk_find_key(const struct desk *desk, const char *buyer, bytes key_digest) {
    struct folder *folder = g_hash_table_lookup(desk->by_key, &(struct folder){&(Order){.buyer = buyer}, key_digest});
    return folder && folder->order->status != ORDER__STATUS__REJECTED ? folder : NULL;
}

void desk_add(struct desk *desk, Order *order, bytes key_digest) {
    add_folder(desk, order, key_digest, 0);
}

struct step *desk_begin_step(struct desk *desk, struct folder *folder, struct cause cause) {
    return ARENA_NEW(desk->batch->arena, struct step, .arena = desk->batch->arena, .policy = desk->batch->context,
                     .now = desk->now, .order = folder->order, .cause = cause);
}

static void send_message(const struct desk *desk, bytes trace, ProtobufCMessage *message) {
    const char *queue = message->descriptor == &settle_stock__descriptor ? INVENTORY_QUEUE : PAYMENT_QUEUE;
    if (message->descriptor == &set_timer__descriptor) {
        queue = TIMEOUT_QUEUE;
        ((SetTimer *)message)->queue = desk->fence->database->timers;
    }
    batch_send(desk->batch, queue, trace, message);
}

static void tell_sellers(struct batch *batch, const Order *order, bytes trace) {
    for (size_t i = 0; i < order->n_lines; i++) {
        const char *seller = order->lines[i]->seller;
        if (*seller && (i == 0 || strcmp(seller, order->lines[i - 1]->seller) != 0)) /* other repeats do no harm */
            batch_send(batch, INVENTORY_QUEUE, trace,
                       PB_NEW(batch->arena, SellerOrderChanged, .seller = seller, .order_id = order->id,
                              .version = order->version, .status = order->status));
    }
}

/* Answers the request that made the order, if its gateway is still there. If not, a poll will find the outcome. */
static void tell_waiting_gateway(struct batch *batch, const Order *order, const Reservation *waiting) {
    Answer *answer = PB_NEW(batch->arena, Answer, .call_id = waiting->call_id, .created = true);
    batch_answer_to(batch, waiting->gateway,
                    waiting->refusal ? pb_choose(answer, waiting->refusal) : pb_choose(answer, order));
}

static void count_event(struct batch *batch, const Order *order, const char *type) {
    if (strcmp(type, "order.placed") == 0)
        batch_count(batch, &placed, 0);
    else if (strcmp(type, "order.paid") == 0)
        batch_count(batch, &paid, 0);
    else if (strcmp(type, "order.cancelled") == 0)
        batch_count(batch, &cancelled, order->cancel_reason);
}

void desk_end_step(struct desk *desk, struct folder *folder, const struct step *step, const Item *item) {
    struct batch *batch = desk->batch;
    const Order *order = folder->order;
    /* A caller's own trace, or a sampled one, goes on. Anything else continues the trace of the placement. */
    const bytes trace = item && trace_context_of(item->trace) ? item->trace : order->trace;
    EACH (change, step->status_changes) {
        LIST_ADD(batch->arena, folder->status_changes, *change);
        batch_count(batch, &status_changes, change->to);
        batch_log(batch, "order changed", LOG_ID("order_id", order->id), LOG_TEXT("to", status_name(change->to).text),
                  LOG_TEXT("source", change->cause.source), LOG_TRACE(trace));
    }
    EACH (message, step->messages)
        send_message(desk, trace, *message);
    EACH (type, step->events) {
        events_add(&desk->events, batch, order, *type, desk->now);
        count_event(batch, order, *type);
    }
    if (step->status_changes.count || step->repeats_status)
        tell_sellers(batch, order, trace);
    if (step->not_to_overtake)
        db_add_row(batch->db, &desk->settlements, DB_TEXT(order->buyer),
                   DB_BYTES(pb_pack(batch->arena, step->not_to_overtake)));
    if (step->new_reference)
        db_add_row(batch->db, &desk->references, DB_TEXT(step->new_reference), DB_INT(order->id));
    if (step->decided)
        tell_waiting_gateway(batch, order, step->decided);
    else if (step->changed && status_is_accepted(order->status))
        folder->is_news = true;
}

void desk_reject_if_overdue(struct desk *desk, struct folder *folder) {
    if (!folder || folder->order->status != ORDER__STATUS__RESERVING)
        return;
    struct step *step = desk_begin_step(desk, folder, (struct cause){0});
    order_reject_if_overdue(step);
    desk_end_step(desk, folder, step, NULL);
}

static void save_refund_requests(const struct desk *desk) {
    struct db *db = desk->batch->db;
    struct db_columns opened = {0}, decided = {0};
    EACH (folder, desk->folders) {
        const Order *order = (*folder)->order;
        if ((bool)order->refund_request != (*folder)->had_refund_request)
            db_add_row(db, order->refund_request ? &opened : &decided, DB_INT(order->id));
    }
    db_query_columns(db, &sql_add_refund_requests, &opened);
    db_query_columns(db, &sql_remove_refund_requests, &decided);
}

void desk_save(struct desk *desk) {
    struct batch *batch = desk->batch;
    store_save_orders(batch, desk->folders.at, desk->folders.count, desk->now);
    db_query_columns(batch->db, &sql_add_recent_settlements, &desk->settlements);
    db_query_columns(batch->db, &sql_add_payment_references, &desk->references);
    save_refund_requests(desk);
    events_save(&desk->events, batch);
}
