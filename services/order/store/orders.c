#include "services/order/store.h"

#include "order_statements.h"

#include <inttypes.h>

Order *store_read_order(struct batch *batch, const struct db_rows *row) {
    Order *order = PB_UNPACK(batch->arena, Order, db_bytes(row, "document"));
    const Order__Status status = pb_enum_value(&order__status__descriptor, db_text(row, "status"));
    if (!order || !order->n_lines || (status == ORDER__STATUS__RESERVING && !order->reservation)) {
        db_fail(batch->db, ERROR_POISON, "the document of order %" PRId64 " is damaged", db_int(row, "id"));
        return NULL;
    }
    order->status = status;
    order->version = db_int(row, "version");
    return order;
}

static void add_transition(struct db *db, struct db_columns *round, const Order *order, bytes document,
                           const struct status_change *change) {
    db_add_row(db, round, DB_INT(order->id), DB_INT(change->version), DB_INT(order->total),
               DB_INT(order->refunded_total), DB_TEXT(order->currency), DB_BYTES(document),
               DB_TEXT(status_name(change->to).text), DB_TEXT(change->cause.source), DB_TEXT(change->cause.reason),
               DB_TEXT(change->cause.actor));
}

/* Postgres must see every change of status, so an order with several is updated once for each, in rounds. */
void store_save_orders(struct batch *batch, struct folder *const *folders, size_t count, int64_t now) {
    struct db *db = batch->db;
    LIST(struct db_columns) rounds = {0};
    struct db_columns edited = {0}, added = {0};
    for (size_t i = 0; i < count; i++) {
        const struct folder *folder = folders[i];
        const Order *order = folder->order;
        int64_t saved_version = folder->stored_version;
        if (order->version == saved_version)
            continue;
        const bytes document = pb_pack(batch->arena, order);
        if (folder->is_news)
            batch_announce(batch, PB_NEW(batch->arena, Announcement, .kind = ANNOUNCEMENT__KIND__ORDER, .id = order->id,
                                         .version = order->version, .packed = document));
        if (saved_version == 0) {
            db_add_row(db, &added, DB_INT(order->id), DB_TEXT(order->buyer), DB_BYTES(folder->key_digest),
                       DB_BYTES(document));
            continue;
        }
        for (size_t round = 0; round < folder->status_changes.count; round++) {
            if (round == rounds.count)
                LIST_ADD(batch->arena, rounds, (struct db_columns){0});
            add_transition(db, &rounds.at[round], order, document, &folder->status_changes.at[round]);
            saved_version = folder->status_changes.at[round].version;
        }
        if (order->version > saved_version)
            db_add_row(db, &edited, DB_INT(order->id), DB_INT(order->version), DB_INT(order->refunded_total),
                       DB_BYTES(document));
    }
    EACH (round, rounds)
        db_query_columns(db, &sql_save_transitions, round, DB_TIME(now));
    db_query_columns(db, &sql_save_documents, &edited);
    db_query_columns(db, &sql_add_orders, &added); /* last, since a rejection above may have freed its key */
}
