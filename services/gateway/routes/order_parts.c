#include "services/gateway/routes/order_parts.h"

#include "common/domain/addresses.h"
#include "common/domain/ids.h"
#include "services/gateway/http/respond.h"
#include "services/gateway/routes/acting.h"

enum { READ_AGAIN_SECONDS = 2 }; /* in case an announcement was lost */

units_list input_lines(struct input *input, enum need need) {
    struct arena *arena = input->exchange->arena;
    units_list lines = {0};
    const input_list given = input_objects(input, "lines", need, MAX_LINES);
    EACH (line, given) {
        const char *sku = input_text(*line, "sku", REQUIRED, MAX_SKU_LENGTH);
        size_t at = 0;
        while (at < lines.count && strcmp(lines.at[at]->sku, sku) != 0)
            at++;
        if (at == lines.count)
            LIST_ADD(arena, lines, PB_NEW(arena, Units, .sku = sku));
        lines.at[at]->quantity += input_int(*line, "quantity", REQUIRED, 1, MAX_QUANTITY);
        if (lines.at[at]->quantity > MAX_QUANTITY)
            input_complain(*line, "quantity", "takes the lines of this SKU past %d", MAX_QUANTITY);
    }
    return lines;
}

Address *input_address(struct input *address) {
    if (!address)
        return NULL;
    Address *read = PB_NEW(address->exchange->arena, Address);
    for (unsigned i = 0; i < address__descriptor.n_fields; i++) {
        const ProtobufCFieldDescriptor *part = &address__descriptor.fields[i];
        G_STRUCT_MEMBER(const char *, read, part->offset) = input_text(address, part->name, OPTIONAL, MAX_NAME_LENGTH);
    }
    return read;
}

ListOrders *input_order_page(struct input *input) {
    return PB_NEW(input->exchange->arena, ListOrders, .before = (uint64_t)input_cursor(input),
                  .limit = input_limit(input));
}

uint64_t fingerprint_of(struct arena *arena, const void *request) {
    const bytes packed = pb_pack(arena, request);
    return digest_prefix(digest_of(packed.data, packed.len));
}

void change_order(struct input *input, const void *change, answer_handler *on_answer) {
    struct exchange *exchange = input->exchange;
    const uint64_t id = input_path_id(input);
    act_on(input, exchange_home_of_order(exchange, id)->changes,
           pb_choose(PB_NEW(exchange->arena, ChangeOrder, .order_id = id, .buyer = exchange->buyer), change),
           on_answer);
}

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
        exchange_call(exchange, exchange_home_of_order(exchange, id)->reads, watch->request, on_read);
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
