#include "common/domain/addresses.h"
#include "common/domain/ids.h"
#include "common/domain/problem.h"
#include "services/gateway/respond.h"
#include "services/gateway/routes/order_parts.h"
#include "services/gateway/routes/routes.h"

static bool respond_if_changed(struct exchange *exchange, const Order *order, bool is_last) {
    const char *known = http_header(exchange->http, "If-None-Match"), *etag = order_etag(exchange->arena, order);
    if (!known || (!strstr(known, etag) && strcmp(known, "*") != 0)) {
        respond_order(exchange, 200, order);
        return true;
    }
    if (is_last) {
        http_add_header(exchange->http, "ETag", etag);
        exchange_end(exchange, 304, NULL, HTTP_TEXT(""));
    }
    return is_last;
}

void get_order(struct exchange *exchange) {
    if (exchange_ask_to_wait(exchange, 0))
        watch_order(exchange, respond_if_changed);
    else
        respond_problem(exchange, PROBLEM(exchange->arena, OVERLOADED,
                                          "Too many requests are waiting. Ask without Prefer: wait, or later."));
}

void get_history(struct exchange *exchange) {
    struct input *input = input_none(exchange);
    GetHistory *request =
        PB_NEW(exchange->arena, GetHistory, .order_id = input_path_id(input), .buyer = exchange->buyer);
    request->before = input_cursor(input);
    request->limit = input_limit(input);
    if (input_is_accepted(input))
        exchange_call(exchange, order_database_of_order(request->order_id)->reads, request, respond_with_answer);
}

void get_hold(struct exchange *exchange) {
    struct input *input = input_none(exchange);
    const GetHold *request = PB_NEW(exchange->arena, GetHold, .order_id = input_path_id(input));
    if (input_is_accepted(input))
        exchange_call(exchange, INVENTORY_READS, request, respond_with_answer);
}

static ListOrders *read_page(struct input *input) {
    return PB_NEW(input->exchange->arena, ListOrders, .before = (uint64_t)input_cursor(input),
                  .limit = input_limit(input));
}

void list_own_orders(struct exchange *exchange) {
    struct input *input = input_none(exchange);
    ListOrders *filter = read_page(input);
    const char *key = input_query(input, "idempotency_key");
    filter->buyer = exchange->buyer;
    if (*key)
        filter->key_digest = key_digest(exchange->arena, key);
    if (input_is_accepted(input))
        exchange_call(exchange, order_database_of_shard(shard_of_buyer(filter->buyer))->reads, filter,
                      respond_with_answer);
}

static ListOrders *read_search(struct input *input) {
    ListOrders *filter = read_page(input);
    filter->buyer = input_query(input, "buyer");
    filter->seller = input_query(input, "seller");
    filter->payment_reference = input_query(input, "payment_reference");
    const char *status = input_query(input, "status");
    filter->status = pb_enum_value(&order__status__descriptor, status);
    if (*status && !filter->status)
        input_complain(input, "status", "must be one of an order's statuses, such as paid");
    const char *refund_request = input_query(input, "refund_request");
    filter->has_refund_request = *refund_request != '\0';
    if (*refund_request && strcmp(refund_request, "open") != 0)
        input_complain(input, "refund_request", "must be open");
    /* Ids begin with the time of creation. */
    const int64_t from = input_query_time(input, "from"), to = input_query_time(input, "to");
    filter->since = from ? order_id_make(from, 0, 0) : 0;
    if (to)
        filter->before = MIN(MAX(order_id_make(to, 0, 0), 1), filter->before ? filter->before : UINT64_MAX);
    return filter;
}

struct seller_search {
    ListOrders *filter;
    const char *next_cursor;
};

static void on_seller_orders(struct exchange *exchange, const Answer *answer) {
    const struct seller_search *search = exchange->state;
    if (!respond_unless(exchange, answer, ANSWER__BODY_ORDER_LIST))
        return;
    OrderList list = *answer->order_list;
    if (!*list.next_cursor) /* otherwise the page was cut short for its size */
        list.next_cursor = search->next_cursor;
    respond_message(exchange, 200, &list);
}

static void on_seller_order_ids(struct exchange *exchange, const Answer *answer) {
    struct seller_search *search = exchange->state;
    if (!respond_unless(exchange, answer, ANSWER__BODY_SELLER_ORDER_IDS))
        return;
    const SellerOrderIds *found = answer->seller_order_ids;
    if (!found->n_ids) {
        respond_message(exchange, 200, PB_NEW(exchange->arena, OrderList));
        return;
    }
    search->next_cursor = arena_text(exchange->arena, found->next_cursor);
    ListOrders filter = *search->filter;
    filter.ids = found->ids;
    filter.n_ids = found->n_ids;
    exchange_call(exchange, order_database_of_shard(0)->searches, &filter, on_seller_orders);
}

void search_orders(struct exchange *exchange) {
    struct input *input = input_none(exchange);
    ListOrders *filter = read_search(input);
    if (!input_is_accepted(input))
        return;
    if (*filter->seller && !*filter->buyer && !*filter->payment_reference && !filter->has_refund_request) {
        exchange->state = ARENA_NEW(exchange->arena, struct seller_search, filter);
        exchange_call(exchange, INVENTORY_READS, PB_NEW(exchange->arena, ListSellerOrders, .filter = filter),
                      on_seller_order_ids);
    } else {
        exchange_call(exchange, order_database_of_shard(0)->searches, filter, respond_with_answer);
    }
}
