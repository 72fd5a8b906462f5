#include "services/order/store/locked_orders.h"

#include "services/order/store/orders.h"
#include "services/order/store/sql.h"

#include <string.h>

static guint hash_key(const void *key) {
    const struct locked_order *locked = key;
    guint part = 0;
    memcpy(&part, locked->key_digest.data, MIN(sizeof part, locked->key_digest.len));
    return part ^ g_str_hash(locked->order->buyer);
}

static gboolean is_same_key(const void *first, const void *second) {
    const struct locked_order *a = first, *b = second;
    return bytes_equal(a->key_digest, b->key_digest) && strcmp(a->order->buyer, b->order->buyer) == 0;
}

struct locked_orders *orders_begin(struct batch *batch) {
    return ARENA_NEW(batch->arena, struct locked_orders, .batch = batch, .fence = fence_raise(batch),
                     .by_id = arena_table_by_id(batch->arena),
                     .by_key = arena_table(batch->arena, hash_key, is_same_key));
}

void orders_want(struct locked_orders *orders, uint64_t order_id) {
    db_add_row(orders->batch->db, &orders->wanted, DB_INT(order_id), DB_TEXT(NULL), DB_BYTES(BYTES(NULL, 0)));
}

void orders_want_key(struct locked_orders *orders, const char *buyer, bytes key_digest) {
    const struct db_value no_id = {DB_TYPE_INT, .is_null = true};
    db_add_row(orders->batch->db, &orders->wanted, no_id, DB_TEXT(buyer), DB_BYTES(key_digest));
}

static void add_order(struct locked_orders *orders, Order *order, bytes key_digest, int64_t stored_version) {
    struct locked_order *locked =
        ARENA_NEW(orders->batch->arena, struct locked_order, order, key_digest,
                  .had_refund_request = order->refund_request, .stored_version = stored_version);
    LIST_ADD(orders->batch->arena, orders->all, locked);
    g_hash_table_insert(orders->by_id, ID_KEY(order->id), locked);
    if (key_digest.len)
        g_hash_table_add(orders->by_key, locked);
}

void orders_lock(struct locked_orders *orders) {
    struct db *db = orders->batch->db;
    struct db_rows *rows = db_query_columns(db, &sql_lock_orders, &orders->wanted);
    orders->now = db_now(db);
    while (db_next(rows)) {
        Order *order = order_from_row(db, orders->batch->arena, rows);
        if (order)
            add_order(orders, order, db_bytes(rows, "key_digest"), order->version);
    }
}

struct locked_order *orders_find(const struct locked_orders *orders, uint64_t order_id) {
    return g_hash_table_lookup(orders->by_id, ID_KEY(order_id));
}

struct locked_order *orders_find_key(const struct locked_orders *orders, const char *buyer, bytes key_digest) {
    struct locked_order *locked =
        g_hash_table_lookup(orders->by_key, &(struct locked_order){&(Order){.buyer = buyer}, key_digest});
    return locked && locked->order->status != ORDER__STATUS__REJECTED ? locked : NULL;
}

void orders_add(struct locked_orders *orders, Order *order, bytes key_digest) {
    add_order(orders, order, key_digest, 0);
}

static void add_transition(struct db *db, struct db_columns *round, const Order *order, bytes document,
                           const struct status_change *change) {
    db_add_row(db, round, DB_INT(order->id), DB_INT(change->version), DB_INT(order->total),
               DB_INT(order->refunded_total), DB_TEXT(order->currency), DB_BYTES(document),
               DB_TEXT(status_name(change->to).text), DB_TEXT(change->cause.source), DB_TEXT(change->cause.reason),
               DB_TEXT(change->cause.actor));
}

/* Postgres must see every change of status, so an order with several is updated once for each, in rounds. */
static void save_rows(const struct locked_orders *orders) {
    struct batch *batch = orders->batch;
    struct db *db = batch->db;
    LIST(struct db_columns) rounds = {0};
    struct db_columns edited = {0}, added = {0};
    EACH (each, orders->all) {
        const struct locked_order *locked = *each;
        const Order *order = locked->order;
        int64_t saved_version = locked->stored_version;
        if (order->version == saved_version)
            continue;
        const bytes document = pb_pack(batch->arena, order);
        if (locked->must_announce)
            batch_announce(batch, PB_NEW(batch->arena, Announcement, .kind = ANNOUNCEMENT__KIND__ORDER, .id = order->id,
                                         .version = order->version, .packed = document));
        if (saved_version == 0) {
            db_add_row(db, &added, DB_INT(order->id), DB_TEXT(order->buyer), DB_BYTES(locked->key_digest),
                       DB_BYTES(document));
            continue;
        }
        for (size_t round = 0; round < locked->status_changes.count; round++) {
            if (round == rounds.count)
                LIST_ADD(batch->arena, rounds, (struct db_columns){0});
            add_transition(db, &rounds.at[round], order, document, &locked->status_changes.at[round]);
            saved_version = locked->status_changes.at[round].version;
        }
        if (order->version > saved_version)
            db_add_row(db, &edited, DB_INT(order->id), DB_INT(order->version), DB_INT(order->refunded_total),
                       DB_BYTES(document));
    }
    EACH (round, rounds)
        db_query_columns(db, &sql_save_transitions, round, DB_TIME(orders->now));
    db_query_columns(db, &sql_save_documents, &edited);
    db_query_columns(db, &sql_add_orders, &added); /* last, since a rejection above may have freed its key */
}

static void save_refund_requests(const struct locked_orders *orders) {
    struct db *db = orders->batch->db;
    struct db_columns opened = {0}, decided = {0};
    EACH (locked, orders->all) {
        const Order *order = (*locked)->order;
        if ((bool)order->refund_request != (*locked)->had_refund_request)
            db_add_row(db, order->refund_request ? &opened : &decided, DB_INT(order->id));
    }
    db_query_columns(db, &sql_add_refund_requests, &opened);
    db_query_columns(db, &sql_remove_refund_requests, &decided);
}

void orders_save(struct locked_orders *orders) {
    struct batch *batch = orders->batch;
    save_rows(orders);
    db_query_columns(batch->db, &sql_add_recent_settlements, &orders->settlements);
    db_query_columns(batch->db, &sql_add_payment_references, &orders->references);
    save_refund_requests(orders);
    events_save(&orders->events, batch);
}
