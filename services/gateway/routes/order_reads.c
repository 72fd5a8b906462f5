#include "common/domain/addresses.h"
#include "common/domain/ids.h"
#include "common/domain/problem.h"
#include "services/gateway/http/respond.h"
#include "services/gateway/routes/order_parts.h"
#include "services/gateway/routes/routes.h"
#include "services/gateway/routes/watching.h"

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
        exchange_call(exchange, exchange_home_of_order(exchange, request->order_id)->lanes[ORDER_READS], request,
                      respond_with_answer);
}

void get_hold(struct exchange *exchange) {
    struct input *input = input_none(exchange);
    const GetHold *request = PB_NEW(exchange->arena, GetHold, .order_id = input_path_id(input));
    if (input_is_accepted(input))
        exchange_call(exchange, INVENTORY_READS, request, respond_with_answer);
}

void list_own_orders(struct exchange *exchange) {
    struct input *input = input_none(exchange);
    ListOrders *filter = input_order_page(input);
    const char *key = input_query(input, "idempotency_key");
    filter->buyer = exchange->buyer;
    if (*key)
        filter->key_digest = key_digest(exchange->arena, key);
    if (input_is_accepted(input))
        exchange_call(exchange, exchange_home_of_buyer(exchange, filter->buyer)->lanes[ORDER_READS], filter,
                      respond_with_answer);
}
