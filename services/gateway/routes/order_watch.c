#include "services/gateway/routes/routes.h"

enum { READ_AGAIN_SECONDS = 2 }; /* in case an announcement was lost */

struct watch {
    order_watcher *respond_if_ready;
    const GetOrder *message;
    void *route_state;
    bool is_stale; /* the order changed while it was being read */
};

static request_handler read_order;

static void look_at(struct request *request, const Order *order) {
    const struct watch *watch = request->state;
    if (!watch->respond_if_ready(request, order, request_has_timed_out(request)))
        request_set_alarm(request, watch->is_stale ? 0 : SECONDS(READ_AGAIN_SECONDS), read_order);
}

static void on_read(struct request *request, const Answer *answer) {
    if (respond_unless(request, answer, ANSWER__BODY_ORDER))
        look_at(request, answer->order);
}

static void read_order(struct request *request) {
    struct watch *watch = request->state;
    watch->is_stale = request->call_expires_at != 0;
    if (watch->is_stale)
        return;
    const uint64_t id = watch->message->order_id;
    SCOPED(arena) arena = {0}; /* a long wait reads many times */
    const Order *known = *request->buyer ? cache_find_order(&request->gateway->cache, &arena, id) : NULL;
    if (known && strcmp(known->buyer, request->buyer) == 0)
        look_at(request, known);
    else
        request_call_at(request, request_home_of_order(request, id), watch->message, on_read);
}

void watch_order(struct request *request, order_watcher *respond_if_ready) {
    struct input *input = input_none(request);
    const uint64_t id = input_path_id(input);
    if (!input_is_accepted(input))
        return;
    request->state =
        ARENA_NEW(request->arena, struct watch, respond_if_ready,
                  PB_NEW(request->arena, GetOrder, .order_id = id, .buyer = request->buyer), request->state);
    if (!request_has_timed_out(request))
        request_watch(request, id, read_order);
    read_order(request);
}

void *state_before_watch(const struct request *request) {
    return ((const struct watch *)request->state)->route_state;
}
