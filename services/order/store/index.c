#include "common/domain/events.h"
#include "common/domain/ids.h"
#include "common/domain/routing.h"
#include "services/order/rules/rules.h"
#include "services/order/store/orders.h"
#include "services/order/store/progress.h"
#include "services/order/store/sql.h"

#include <string.h>

enum { EVENTS_AT_ONCE = 10000, ORDERS_AT_ONCE = 2000, BITS_BELOW_THE_TIME = 22 };

struct mark {
    int64_t term, millisecond;
};

struct indexing {
    struct batch *batch;
    GHashTable *marks, *suspects; /* sets of struct mark */
    GHashTable *wanted;           /* by id: whether 1.0.0 has changed it */
    bool is_upgrade_recent;
    struct db_columns ids, new_marks, stale_marks, sales, reported;
};

static guint hash_mark(const void *mark) {
    return (guint)(((const struct mark *)mark)->term + ((const struct mark *)mark)->millisecond);
}

static gboolean is_same_mark(const void *first, const void *second) {
    return memcmp(first, second, sizeof(struct mark)) == 0;
}

/* It is stored, so it must never change. A collision only makes a search read more. */
int64_t term_of(const char *kind, const char *text) {
    uint64_t hash = UINT64_C(14695981039346656037); /* FNV-1a */
    for (const char *const *part = (const char *const[]){kind, text, NULL}; *part; part++)
        for (const char *at = *part; *at; at++)
            hash = (hash ^ (uint8_t)*at) * UINT64_C(1099511628211);
    return (int64_t)(hash >> 1);
}

int64_t term_of_status(Order__Status status) {
    return status == ORDER__STATUS__PAYING ? ORDER__STATUS__PENDING_PAYMENT : status;
}

static bool add_once(struct indexing *indexing, GHashTable *set, struct mark mark) {
    return !g_hash_table_contains(set, &mark) &&
           g_hash_table_add(set, arena_copy(indexing->batch->arena, &mark, sizeof mark));
}

static void mark(struct indexing *indexing, uint64_t order_id, int64_t term) {
    const struct mark mark = {term, (int64_t)(order_id >> BITS_BELOW_THE_TIME)};
    if (add_once(indexing, indexing->marks, mark))
        db_add_row(indexing->batch->db, &indexing->new_marks, DB_INT(mark.term), DB_INT(mark.millisecond));
}

static void suspect_other_statuses(struct indexing *indexing, const Order *order) {
    for (Order__Status status = ORDER__STATUS__PENDING_PAYMENT; *status_name(status).text; status++) {
        const struct mark mark = {term_of_status(status), (int64_t)(order->id >> BITS_BELOW_THE_TIME)};
        const bool may_have_left =
            status == ORDER__STATUS__PENDING_PAYMENT || (order->paid_at && status != ORDER__STATUS__CANCELLED);
        if (may_have_left && status_is_accepted(status) && mark.term != term_of_status(order->status) &&
            add_once(indexing, indexing->suspects, mark))
            db_add_row(indexing->batch->db, &indexing->stale_marks, DB_INT(mark.term), DB_INT(mark.millisecond),
                       DB_TEXT(mark.term == ORDER__STATUS__PENDING_PAYMENT ? "pending_payment paying"
                                                                           : status_name(status).text));
    }
}

static void want_order(struct indexing *indexing, uint64_t id, bool is_by_earlier_release) {
    if (!g_hash_table_contains(indexing->wanted, ID_KEY(id)))
        db_add_row(indexing->batch->db, &indexing->ids, DB_INT(id));
    else if (!is_by_earlier_release)
        return;
    g_hash_table_insert(indexing->wanted, ID_KEY(id), is_by_earlier_release ? indexing : NULL);
}

/* A new order's event says all that is needed, which spares a rush the reading of its orders. */
static void take_event(struct indexing *indexing, const Event *event) {
    if (strcmp(event->type, "order.placed") != 0) {
        want_order(indexing, event->order_id, event->total && !event->subtotal);
        return;
    }
    mark(indexing, event->order_id, term_of_status(ORDER__STATUS__PENDING_PAYMENT));
    EACH_IN (line, event, lines)
        mark(indexing, event->order_id, term_of("sku ", line->sku));
    if (*event->external_ref)
        mark(indexing, event->order_id, term_of("ref ", event->external_ref));
}

static void take_events(struct indexing *indexing) {
    struct batch *batch = indexing->batch;
    int64_t reached = 0, events = 0;
    for (struct db_rows *rows = db_query(batch->db, &sql_read_events, DB_INT(job_progress(batch->db, JOB_INDEXING) + 1),
                                         DB_INT(EVENTS_AT_ONCE));
         indexing->ids.rows < ORDERS_AT_ONCE && db_next(rows);) {
        SCOPED(arena) scratch = {0};
        const EventBatch *stored =
            db_bool(rows, "is_of_stock") ? NULL : events_unpack(&scratch, db_bytes(rows, "body"));
        for (size_t i = 0; stored && i < stored->n_events; i++, events++)
            take_event(indexing, stored->events[i]);
        reached = db_int(rows, "number");
    }
    if (reached)
        job_save_progress(batch->db, JOB_INDEXING, reached);
    batch->more_waiting = events >= EVENTS_AT_ONCE || indexing->ids.rows >= ORDERS_AT_ONCE;
}

/* True if there are none left. */
static bool take_older_orders(struct indexing *indexing) {
    struct db *db = indexing->batch->db;
    int64_t below = job_progress(db, JOB_BACKFILL), count = 0;
    if (below == 0)
        return true;
    for (struct db_rows *rows = db_query(db, &sql_list_orders_below, DB_INT(below), DB_INT(ORDERS_AT_ONCE));
         db_next(rows); count++)
        want_order(indexing, (uint64_t)(below = db_int(rows, "id")), false);
    job_save_progress(db, JOB_BACKFILL, count < ORDERS_AT_ONCE ? 0 : below);
    indexing->batch->more_waiting |= count == ORDERS_AT_ONCE;
    return count < ORDERS_AT_ONCE;
}

static void add_to_sales(struct indexing *indexing, uint64_t order_id, const SalesRows *rows, int sign) {
    EACH_IN (it, rows, data)
        db_add_row(indexing->batch->db, &indexing->sales, DB_INT(order_id), DB_INT(sign), DB_TIME(MAX(it->at, 1)),
                   DB_TEXT(it->key), DB_TEXT(it->currency), DB_INT(it->orders), DB_INT(it->units), DB_INT(it->gross),
                   DB_INT(it->discount), DB_INT(it->tax), DB_INT(it->included_tax), DB_INT(it->shipping),
                   DB_INT(it->refunded));
}

/* Figures that have not changed still go in, with no weight, so that a shard's new database knows its first order. */
static void report(struct indexing *indexing, const Order *order, bytes reported) {
    struct arena *arena = indexing->batch->arena;
    const SalesRows *figures = order_sales_figures(arena, order), *earlier = PB_UNPACK(arena, SalesRows, reported);
    const bytes packed = pb_pack(arena, figures);
    const bool is_same = !earlier || bytes_equal(packed, reported);
    add_to_sales(indexing, order->id, figures, !is_same);
    if (is_same)
        return;
    add_to_sales(indexing, order->id, earlier, -1);
    db_add_row(indexing->batch->db, &indexing->reported, DB_INT(order->id), DB_TIME(order->paid_at), DB_BYTES(packed));
}

static void take_order(struct indexing *indexing, const Order *order, bytes reported) {
    mark(indexing, order->id, term_of_status(order->status));
    suspect_other_statuses(indexing, order);
    EACH_IN (line, order, lines)
        mark(indexing, order->id, term_of("sku ", line->sku));
    EACH_IN (shipment, order, shipments)
        mark(indexing, order->id, term_of("parcel ", shipment->tracking_number));
    if (*order->external_ref)
        mark(indexing, order->id, term_of("ref ", order->external_ref));
    if (!order->paid_at)
        return;
    report(indexing, order, reported);
    /* The order service of 1.0.0 tells no parcels, and its inventory does not listen. */
    if (!order->tells_parcels || indexing->is_upgrade_recent ||
        g_hash_table_lookup(indexing->wanted, ID_KEY(order->id))) {
        struct arena *arena = indexing->batch->arena;
        const RestateStock *message =
            PB_NEW(arena, RestateStock, .settlement = order_settlement(arena, order, true, 0));
        batch_send(indexing->batch, address_of(message, NULL), (bytes){0}, message);
    }
}

bool index_update(struct batch *batch, bool waits) {
    struct db *db = batch->db;
    if (waits)
        job_wait_for(db, JOB_INDEXING);
    else if (!job_take(db, JOB_INDEXING))
        return false;
    struct indexing indexing = {batch, arena_table(batch->arena, hash_mark, is_same_mark),
                                arena_table(batch->arena, hash_mark, is_same_mark), arena_table_by_id(batch->arena)};
    take_events(&indexing);
    indexing.is_upgrade_recent = indexing.ids.rows && db_next(db_query(db, &sql_find_recent_upgrade));
    const bool is_whole = take_older_orders(&indexing);
    for (struct db_rows *rows = db_query_columns(db, &sql_read_orders_to_index, &indexing.ids); db_next(rows);) {
        const Order *order = order_decode(batch->arena, rows);
        if (order && status_is_accepted(order->status))
            take_order(&indexing, order, db_bytes(rows, "figures"));
    }
    db_query_columns(db, &sql_add_search_terms, &indexing.new_marks);
    db_query_columns(db, &sql_prune_search_terms, &indexing.stale_marks);
    db_query_columns(db, &sql_add_to_sales, &indexing.sales);
    db_query_columns(db, &sql_save_reported_orders, &indexing.reported);
    return is_whole;
}
