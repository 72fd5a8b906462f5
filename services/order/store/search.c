#include "common/domain/ids.h"
#include "common/domain/lines.h"
#include "common/postgres/page.h"
#include "services/order/rules/transitions.h"
#include "services/order/store/orders.h"
#include "services/order/store/sql.h"

#include <string.h>

enum {
    MAX_SCANNED =
        200000, /* no index mentions the status, so a search without a term reads orders, this many at a time */
    MAX_MILLISECONDS = 5000,
    FULL_PAGE_BYTES = 384 * 1024,
};

static bool names_seller(const Order *order, const char *seller) {
    EACH_IN (line, order, lines)
        if (strcmp(line->seller, seller) == 0)
            return true;
    return false;
}

static bool has_parcel(const Order *order, const char *tracking_number) {
    EACH_IN (shipment, order, shipments)
        if (strcmp(shipment->tracking_number, tracking_number) == 0)
            return true;
    return false;
}

static bool matches_indexed_filters(const Order *order, const ListOrders *filter) {
    return (!*filter->sku || lines_find(order->lines, order->n_lines, filter->sku)) &&
           (!*filter->tracking_number || has_parcel(order, filter->tracking_number)) &&
           (!*filter->external_ref || strcmp(order->external_ref, filter->external_ref) == 0) &&
           order->paid_at >= filter->paid_from &&
           (!filter->paid_to || (order->paid_at && order->paid_at < filter->paid_to));
}

bool search_needs_index(const ListOrders *filter) {
    return *filter->sku || *filter->tracking_number || *filter->external_ref || filter->paid_from || filter->paid_to;
}

static const char *find_by_term(struct batch *batch, const ListOrders *filter, struct page *page,
                                struct db_columns *ids) {
    const char *kind = *filter->tracking_number ? "parcel " : *filter->external_ref ? "ref " : "sku ";
    const char *text = *filter->tracking_number ? filter->tracking_number
                       : *filter->external_ref  ? filter->external_ref
                                                : filter->sku;
    struct db_rows *rows =
        db_query(batch->db, &sql_find_by_term, DB_INT(*text ? term_of(kind, text) : term_of_status(filter->status)),
                 DB_BYTES(BYTES(text, strlen(text))), DB_TEXT(status_name(filter->status).text), DB_INT(filter->since),
                 PAGE_BOUNDS(*page), DB_INT(MAX_MILLISECONDS));
    while (page_next(page, rows)) {
        if (db_bool(rows, "is_end"))
            return id_format(batch->arena, (uint64_t)page->last_id);
        db_add_row(batch->db, ids, DB_INT(page->last_id));
    }
    return page->next_cursor;
}

static bool matches(const Order *order, const ListOrders *filter) {
    return (filter->status ? order->status == filter->status : status_is_accepted(order->status)) &&
           (!*filter->buyer || strcmp(order->buyer, filter->buyer) == 0) &&
           (!*filter->seller || names_seller(order, filter->seller)) && order->id >= filter->since &&
           (!filter->before || order->id < filter->before) && (!filter->has_refund_request || order->refund_request) &&
           matches_indexed_filters(order, filter);
}

/* Collects the ids of one page by the narrowest way there is, and returns the cursor after them. */
static const char *find_candidates(struct batch *batch, const ListOrders *filter, bool has_index,
                                   struct db_columns *ids) {
    struct db *db = batch->db;
    struct page page = page_start(batch->arena, (int64_t)filter->before, filter->limit);
    const struct short_text status = status_name(filter->status);
    const struct db_value buyer = DB_TEXT(filter->buyer), since = DB_INT(filter->since);
    struct db_rows *rows = NULL;
    bool is_scan = false;
    if (filter->key_digest.len) {
        rows = db_query(db, &sql_find_by_key, buyer, DB_BYTES(filter->key_digest));
    } else if (*filter->payment_reference) {
        rows = db_query(db, &sql_find_by_reference, DB_TEXT(filter->payment_reference), since, PAGE_BOUNDS(page));
    } else if (*filter->buyer && filter->status != ORDER__STATUS__REJECTED) {
        rows = db_query(db, &sql_find_by_buyer, buyer, DB_TEXT(status.text), since, PAGE_BOUNDS(page));
    } else if (filter->has_refund_request) {
        rows = db_query(db, &sql_find_by_refund_request, since, PAGE_BOUNDS(page));
    } else if (!*filter->sku && !*filter->tracking_number && !*filter->external_ref && search_needs_index(filter)) {
        rows = db_query(db, &sql_find_by_payment_time, DB_TIME(MAX(filter->paid_from, 1)),
                        DB_TIME(filter->paid_to ? filter->paid_to : clock_now() + DAYS(1)), DB_TEXT(status.text), since,
                        PAGE_BOUNDS(page));
    } else if (search_needs_index(filter) || (has_index && filter->status && status_is_accepted(filter->status))) {
        return find_by_term(batch, filter, &page, ids);
    } else {
        is_scan = true;
        rows =
            db_query(db, &sql_find_by_scan, buyer, DB_TEXT(status.text), since, PAGE_BOUNDS(page), DB_INT(MAX_SCANNED));
    }
    while (page_next(&page, rows))
        db_add_row(db, ids, DB_INT(page.last_id));
    if (!is_scan || *page.next_cursor)
        return page.next_cursor;
    rows = db_query(db, &sql_find_end_of_scan, since, DB_INT(page.before), DB_INT(MAX_SCANNED));
    if (!db_next(rows))
        return "";
    /* Orders that arrived between the two queries move that end up, perhaps past what was found. */
    const int64_t end = db_int(rows, "id");
    return id_format(batch->arena, (uint64_t)(page.taken ? MIN(end, page.last_id) : end));
}

OrderList *order_search(struct batch *batch, const ListOrders *filter, bool has_index) {
    OrderList *list = PB_NEW(batch->arena, OrderList);
    struct db_columns ids = {0};
    for (size_t i = 0; i < filter->n_ids; i++)
        db_add_row(batch->db, &ids, DB_INT(filter->ids[i]));
    if (!filter->n_ids)
        list->next_cursor = find_candidates(batch, filter, has_index, &ids);
    size_t size = 0;
    for (struct db_rows *rows = db_query_columns(batch->db, &sql_read_orders, &ids); db_next(rows);) {
        if (size >= FULL_PAGE_BYTES) {
            list->next_cursor = id_format(batch->arena, list->data[list->n_data - 1]->id);
            break;
        }
        Order *order = order_decode(batch->arena, rows);
        if (!order) {
            log_later(batch->log, LEVEL_ERROR, "a list leaves out a damaged order",
                      LOG_ID("order_id", db_int(rows, "id")));
        } else if (matches(order, filter)) {
            PB_ADD(batch->arena, list, data, order);
            size += db_bytes(rows, "document").len;
        }
    }
    return list;
}
