/* Staff's search. It asks, in turn, each order database that may have a match, and merges their pages by id. A cursor
 * is an id too, so it holds wherever the orders are by then. */
#include "services/gateway/routes/routes.h"
#include "services/gateway/rules/page_merge.h"

struct search {
    ListOrders *filter;
    uint64_t wanted, covered; /* shards */
    unsigned asking_for;      /* one of those that are not covered yet */
    OrderList *found;
};

static ListOrders *read_search(struct input *input) {
    ListOrders *filter = input_order_page(input);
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
    filter->sku = input_query(input, "sku");
    filter->tracking_number = input_query(input, "tracking_number");
    filter->external_ref = input_query(input, "external_ref");
    filter->paid_from = input_query_time(input, "paid_from");
    filter->paid_to = input_query_time(input, "paid_to");
    const char *payment_id = input_query(input, "payment_id"); /* it holds its order's id */
    if (*payment_id)
        PB_ADD(input->request->arena, filter, ids,
               *payment_id == 'P' ? g_ascii_strtoull(payment_id + 1, NULL, 10) & INT64_MAX : 0);
    /* Ids begin with the time of creation. */
    const int64_t from = input_query_time(input, "from"), to = input_query_time(input, "to");
    filter->since = from ? order_id_make(from, 0, 0) : 0;
    if (to)
        filter->before = MIN(MAX(order_id_make(to, 0, 0), 1), filter->before ? filter->before : UINT64_MAX);
    if (filter->paid_to)
        filter->before =
            MIN(MAX(order_id_make(filter->paid_to, 0, 0), 1), filter->before ? filter->before : UINT64_MAX);
    return filter;
}

static answer_handler on_orders;

static void ask_next(struct request *request) {
    struct search *search = request->state;
    const uint64_t missing = search->wanted & ~search->covered;
    if (!missing) {
        respond_message(request, 200, search->found);
        return;
    }
    search->asking_for = (unsigned)__builtin_ctzll(missing);
    request_call_at(request, shard_map_home(&request->gateway->map, search->asking_for), search->filter, on_orders);
}

/* Each shard must be covered exactly once, or a move would hide orders or show them twice. */
static void on_orders(struct request *request, const Answer *answer) {
    struct arena *arena = request->arena;
    struct search *search = request->state;
    if (!respond_unless(request, answer, ANSWER__BODY_ORDER_LIST))
        return;
    const uint64_t shards = answer->ownership ? answer->ownership->shards & search->wanted : 0;
    if (!(shards & SHARD_BIT(search->asking_for)) || shards & search->covered) {
        REFUSE(request, UNAVAILABLE, "Some orders are moving, or their database is down. Repeat the search.");
        return;
    }
    search->covered |= shards;
    const OrderList *page = PB_UNPACK(arena, OrderList, pb_pack(arena, answer->order_list));
    search->found = merge_orders(arena, search->found, page, (size_t)search->filter->limit);
    ask_next(request);
}

static void on_seller_order_ids(struct request *request, const Answer *answer) {
    struct search *search = request->state;
    if (!respond_unless(request, answer, ANSWER__BODY_SELLER_ORDER_IDS))
        return;
    const SellerOrderIds *page = answer->seller_order_ids;
    search->found->next_cursor = arena_text(request->arena, page->next_cursor);
    search->wanted = 0;
    for (size_t i = 0; i < page->n_ids; i++) {
        PB_ADD(request->arena, search->filter, ids, page->ids[i]);
        search->wanted |= SHARD_BIT(order_id_shard(page->ids[i]));
    }
    ask_next(request);
}

void search_orders(struct request *request) {
    struct input *input = input_none(request);
    ListOrders *filter = read_search(input);
    if (!input_is_accepted(input))
        return;
    request->state = ARENA_NEW(request->arena, struct search, filter,
                               .wanted = *filter->buyer ? SHARD_BIT(shard_of_buyer(filter->buyer)) : ALL_SHARDS,
                               .found = PB_NEW(request->arena, OrderList));
    if (*filter->seller && !*filter->buyer && !*filter->payment_reference && !filter->has_refund_request &&
        !filter->n_ids && !*filter->tracking_number && !*filter->external_ref)
        request_call(request, PB_NEW(request->arena, ListSellerOrders, .filter = filter), on_seller_order_ids);
    else
        ask_next(request);
}
