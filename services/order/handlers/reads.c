/* Calls that change no order. Buyers' reads and staff's searches come here by separate lanes. */
#include "common/domain/handlers/dead_letters.h"
#include "common/domain/routing.h"
#include "common/postgres/page.h"
#include "services/order/handlers/handlers.h"
#include "services/order/store/orders.h"
#include "services/order/store/sql.h"

/* The state of a batch. */
struct reads {
    struct fence *fence;
    struct db_columns ids;
    GHashTable *orders_by_id;
};

static void begin(struct batch *batch) {
    batch->state = ARENA_NEW(batch->arena, struct reads, .fence = fence_raise(batch),
                             .orders_by_id = arena_table_by_id(batch->arena));
}

static void want_order(struct batch *batch, struct work *work) {
    struct reads *reads = batch->state;
    db_add_row(batch->db, &reads->ids, DB_INT(item_order_id(work->item)));
}

static void load(struct batch *batch) {
    struct reads *reads = batch->state;
    for (struct db_rows *rows = db_query_columns(batch->db, &sql_read_orders, &reads->ids); db_next(rows);)
        g_hash_table_insert(reads->orders_by_id, ID_KEY(db_int(rows, "id")),
                            order_from_row(batch->db, batch->arena, rows));
}

/* NULL, with the caller answered, unless the order is here and the caller may see it. */
static const Order *find_or_refuse(struct batch *batch, const struct work *work, uint64_t id, const char *buyer) {
    const struct reads *reads = batch->state;
    const Order *order = g_hash_table_lookup(reads->orders_by_id, ID_KEY(id));
    if (!fence_serves_order(reads->fence, id))
        fence_turn_away(reads->fence, work, NULL);
    else if (!order_is_visible_to(order, buyer))
        batch_answer(batch, work, no_such_order(batch->arena));
    else
        return order;
    return NULL;
}

static void get_order(struct batch *batch, const struct work *work) {
    const Order *order = find_or_refuse(batch, work, work->item->get_order->order_id, work->item->get_order->buyer);
    if (order)
        batch_answer(batch, work, order);
}

static void get_history(struct batch *batch, const struct work *work) {
    const GetHistory *request = work->item->get_history;
    const Order *order = find_or_refuse(batch, work, request->order_id, request->buyer);
    if (!order)
        return;
    struct arena *arena = batch->arena;
    struct page page = page_start(arena, request->before, request->limit);
    History *history = PB_NEW(arena, History, .order_id = order->id);
    for (struct db_rows *rows = db_query(batch->db, &sql_read_history, DB_INT(order->id), PAGE_BOUNDS(page));
         page_next(&page, rows);) {
        HistoryEntry *entry =
            PB_NEW(arena, HistoryEntry, .from = db_text(rows, "from_status"), .to = db_text(rows, "to_status"),
                   .source = db_text(rows, "source"), .reason = db_text(rows, "reason"), .at = db_time(rows, "at"),
                   .actor = db_text(rows, "actor"));
        if (!*entry->from) { /* the creation, which the order itself records */
            entry->source = order->placed_by == ORDER__PLACER__STAFF ? "staff" : "buyer";
            entry->actor = order->placed_by_actor;
            entry->at = order->created_at;
        }
        history->version = MAX(history->version, page.last_id);
        PB_ADD(arena, history, data, entry);
    }
    history->next_cursor = page.next_cursor;
    batch_answer(batch, work, history);
}

/* A list says which shards it covers. */
static void list_orders(struct batch *batch, const struct work *work) {
    struct fence *fence = ((struct reads *)batch->state)->fence;
    const ListOrders *filter = work->item->list_orders;
    const bool uses_index = !*filter->buyer && !filter->n_ids && (filter->status || search_needs_index(filter));
    const bool has_index = uses_index && index_catch_up(batch);
    if (*filter->buyer && !fence_serves_buyer(fence, filter->buyer))
        fence_turn_away(fence, work, NULL);
    else if (uses_index && !has_index && search_needs_index(filter))
        batch_answer(batch, work, index_is_not_ready(batch->arena));
    else
        batch_answer(batch, work, order_search(batch, filter, has_index), .ownership = fence_ownership(fence));
}

static const struct handler handlers[] = {
    {ITEM__KIND_GET_ORDER, .lock = want_order, .apply = get_order},
    {ITEM__KIND_GET_HISTORY, .lock = want_order, .apply = get_history},
    {ITEM__KIND_LIST_ORDERS, .apply = list_orders},
    {ITEM__KIND_LIST_EVENTS, .apply = events_list},
    {ITEM__KIND_REPORT_SALES, .apply = report_sales},
    {ITEM__KIND_DEAD_LETTER_CALL, .apply = answer_dead_letter_call},
    {0},
};
const struct handler_table order_read_handlers = {handlers, .begin = begin, .load = load};
