#include "services/gateway/http/etags.h"
#include "services/gateway/routes/routes.h"

static bool respond_if_changed(struct request *request, const Order *order, bool is_last) {
    const char *etag = order_etag(request->arena, order);
    if (!etag_is_known(request->http, etag)) {
        respond_order(request, 200, order);
        return true;
    }
    if (is_last)
        respond_unchanged(request, etag);
    return is_last;
}

void get_order(struct request *request) {
    if (request_ask_to_wait(request, 0))
        watch_order(request, respond_if_changed);
    else
        REFUSE(request, OVERLOADED, "Too many requests are waiting. Ask without Prefer: wait, or later.");
}

void get_history(struct request *request) {
    struct input *input = input_none(request);
    GetHistory *message = PB_NEW(request->arena, GetHistory, .order_id = input_path_id(input), .buyer = request->buyer);
    message->before = input_cursor(input);
    message->limit = input_limit(input);
    forward_to(input, request_home_of_order(request, message->order_id), message, respond_with_answer);
}

void get_hold(struct request *request) {
    struct input *input = input_none(request);
    const GetHold *message = PB_NEW(request->arena, GetHold, .order_id = input_path_id(input));
    forward(input, message);
}

void list_own_orders(struct request *request) {
    struct input *input = input_none(request);
    ListOrders *filter = input_order_page(input);
    const char *key = input_query(input, "idempotency_key"), *quote_id = input_query(input, "quote_id");
    filter->buyer = request->buyer;
    if (*key)
        filter->key_digest = key_digest(request->arena, key);
    else if (*quote_id)
        filter->key_digest = quote_digest(request->arena, quote_id);
    forward_to(input, request_home_of_buyer(request, filter->buyer), filter, respond_with_answer);
}
