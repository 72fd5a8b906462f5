/* Calls that change no order. Buyers' reads and staff's searches come here by separate lanes. */
#include "common/domain/letter_calls.h"
#include "common/domain/page.h"
#include "order_statements.h"
#include "services/order/events/feed.h"
#include "services/order/fence.h"
#include "services/order/handlers.h"
#include "services/order/rules/rules.h"
#include "services/order/search.h"
#include "services/order/store.h"

static GHashTable *read_named_orders(struct batch *batch) {
    struct db_columns ids = {0};
    EACH_WORK (work, batch) {
        if (work->item->kind_case == ITEM__KIND_GET_ORDER)
            db_add_row(batch->db, &ids, DB_INT(work->item->get_order->order_id));
        else if (work->item->kind_case == ITEM__KIND_GET_HISTORY)
            db_add_row(batch->db, &ids, DB_INT(work->item->get_history->order_id));
    }
    GHashTable *orders = arena_table_by_id(batch->arena);
    for (struct db_rows *rows = db_query_columns(batch->db, &sql_read_orders, &ids); db_next(rows);)
        g_hash_table_insert(orders, ID_KEY(db_int(rows, "id")), store_read_order(batch, rows));
    return orders;
}

static const void *get_order(struct batch *batch, GHashTable *orders, const GetOrder *request) {
    const Order *order = g_hash_table_lookup(orders, ID_KEY(request->order_id));
    return order_is_visible_to(order, request->buyer) ? (const void *)order : no_such_order(batch->arena);
}

static const void *get_history(struct batch *batch, GHashTable *orders, const GetHistory *request) {
    struct arena *arena = batch->arena;
    const Order *order = g_hash_table_lookup(orders, ID_KEY(request->order_id));
    if (!order_is_visible_to(order, request->buyer))
        return no_such_order(arena);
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
    return history;
}

/* A list says which shards it covers. */
static void answer_search(struct fence *fence, const struct work *work) {
    struct batch *batch = fence->batch;
    OrderList *list = order_search(batch, work->item->list_orders);
    Answer *answer = PB_NEW(batch->arena, Answer, .call_id = work->item->call_id, .ownership = fence_ownership(fence));
    batch_answer_to(batch, work->envelope->sender, pb_choose(answer, list));
}

static bool is_for_elsewhere(struct fence *fence, const Item *item) {
    switch (item->kind_case) {
    case ITEM__KIND_GET_ORDER:
        return !fence_serves_order(fence, item->get_order->order_id);
    case ITEM__KIND_GET_HISTORY:
        return !fence_serves_order(fence, item->get_history->order_id);
    case ITEM__KIND_LIST_ORDERS:
        return *item->list_orders->buyer && !fence_serves_buyer(fence, item->list_orders->buyer);
    default:
        return false;
    }
}

void order_handle_reads(struct batch *batch) {
    struct fence *fence = fence_raise(batch);
    GHashTable *orders = read_named_orders(batch);
    EACH_WORK (work, batch) {
        const Item *item = work->item;
        if (is_for_elsewhere(fence, item))
            fence_turn_away(fence, work, NULL);
        else if (item->kind_case == ITEM__KIND_GET_ORDER)
            batch_answer(batch, work, get_order(batch, orders, item->get_order));
        else if (item->kind_case == ITEM__KIND_GET_HISTORY)
            batch_answer(batch, work, get_history(batch, orders, item->get_history));
        else if (item->kind_case == ITEM__KIND_LIST_ORDERS)
            answer_search(fence, work);
        else if (item->kind_case == ITEM__KIND_LIST_EVENTS)
            batch_answer(batch, work, events_list(batch, item->list_events));
        else if (item->kind_case == ITEM__KIND_DEAD_LETTER_CALL)
            batch_answer(batch, work, letter_calls_answer(batch, item->dead_letter_call));
        else
            batch_set_aside_unexpected(batch, work);
    }
}
