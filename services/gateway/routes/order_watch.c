#include "services/gateway/routes/watching.h"

#include "services/gateway/http/input.h"
#include "services/gateway/http/respond.h"

enum { READ_AGAIN_SECONDS = 2 }; /* in case an announcement was lost */

struct watch {
    order_watcher *respond_if_ready;
    const GetOrder *request;
    bool is_stale; /* the order changed while it was being read */
};

static exchange_handler read_order;

static void look_at(struct exchange *exchange, const Order *order) {
    if (!exchange->watch->respond_if_ready(exchange, order, exchange_patience_is_over(exchange)))
        exchange_set_alarm(exchange, exchange->watch->is_stale ? 0 : SECONDS(READ_AGAIN_SECONDS), read_order);
}

static void on_read(struct exchange *exchange, const Answer *answer) {
    if (respond_unless(exchange, answer, ANSWER__BODY_ORDER))
        look_at(exchange, answer->order);
}

static void read_order(struct exchange *exchange) {
    struct watch *watch = exchange->watch;
    watch->is_stale = exchange->call_expires_at != 0;
    if (watch->is_stale)
        return;
    const uint64_t id = watch->request->order_id;
    SCOPED(arena) arena = {0}; /* a long wait reads many times */
    const Order *known = *exchange->buyer ? memory_find_order(&exchange->board->memory, &arena, id) : NULL;
    if (known && strcmp(known->buyer, exchange->buyer) == 0)
        look_at(exchange, known);
    else
        exchange_call(exchange, exchange_home_of_order(exchange, id)->lanes[ORDER_READS], watch->request, on_read);
}

void watch_order(struct exchange *exchange, order_watcher *respond_if_ready) {
    struct input *input = input_none(exchange);
    const uint64_t id = input_path_id(input);
    if (!input_is_accepted(input))
        return;
    exchange->watch = ARENA_NEW(exchange->arena, struct watch, respond_if_ready,
                                PB_NEW(exchange->arena, GetOrder, .order_id = id, .buyer = exchange->buyer));
    if (!exchange_patience_is_over(exchange))
        exchange_watch(exchange, id, read_order);
    read_order(exchange);
}
