#include "tests/system/scenarios/sharding/moves.h"

#include "common/domain/ids.h"

#define ROWS_BY_ORDER                                                                                                  \
    "(SELECT id, t::text FROM orders.orders t UNION ALL SELECT order_id, t::text FROM orders.history t "               \
    "UNION ALL SELECT order_id, t::text FROM orders.payment_reference t "                                              \
    "UNION ALL SELECT order_id, t::text FROM orders.refund_request t) AS all_rows (id, shown)"

struct route route_of(const char *buyer) {
    const unsigned shard = shard_of_buyer(own(buyer)), home = shard / (SHARD_COUNT / 2);
    return (struct route){shard, home, 1 - home};
}

const char *buyer_at_home_in(unsigned database) {
    const char *buyer = "ada";
    for (int i = 0; route_of(buyer).home != database; i++)
        buyer = text("ada%d", i);
    return buyer;
}

const char *moving_away(struct route route) {
    return text("shard move --shards %u --to %u", route.shard, route.away);
}

const char *shard_moves_away(struct shop *shop, struct route route, const char *options) {
    return expect_success(operator_runs(shop, "%s %s", moving_away(route), options));
}

void shard_moves_home(struct shop *shop, struct route route) {
    expect_success(operator_runs(shop, "shard move --shards %u --to %u", route.shard, route.home));
}

json_t *shard_list(struct shop *shop, int status) {
    const struct outcome outcome = operator_runs(shop, "shard list --json");
    if (outcome.status != status)
        story_fails("`shard list` ended with %d and printed\n%s", outcome.status, outcome.errors);
    return json_from(outcome.output, strlen(outcome.output));
}

struct order given_disputed_order(struct shop *shop, const char *buyer) {
    given_stock(shop, "kettle", 100);
    struct call *placing = with_key("disputed", ordering(shop, buyer, "kettle", 1));
    const struct order order =
        order_from(expect_soon(placing, 201, "{}")); /* an earlier story may have just moved it */
    expect_served(shop, order);
    buyer_pays(shop, order);
    expect_reply(buyer_posts(shop, order, "refund-requests {'reason': 'dented'}"), 200, "{'status': 'refunding'}");
    return order;
}

const char *rows_of_shard(struct shop *shop, unsigned database, unsigned shard) {
    return sql_in(order_database(shop, database),
                  "SELECT shown FROM " ROWS_BY_ORDER " WHERE id >> 16 & 63 = %u ORDER BY shown", shard);
}

void expect_served(struct shop *shop, struct order order) {
    for (unsigned gateway = 0; gateway < STACK_REPLICAS; gateway++)
        expect_soon(via_gateway(shop, gateway, as_buyer(shop, order.buyer, "GET /v1/orders?limit=1")), 200,
                    "{'data': [{'id': '%s'}]}", order.id);
}

void expect_no_trace_of_a_move(struct shop *shop) {
    for (unsigned number = 0; number < order_database_count(shop); number++)
        expect_text(
            sql_in(
                order_database(shop, number),
                "SELECT slot_name::text FROM pg_replication_slots UNION ALL SELECT pubname FROM pg_publication "
                "UNION ALL SELECT subname FROM pg_subscription UNION ALL SELECT roname FROM pg_replication_origin "
                "UNION ALL SELECT step FROM orders.shard_move UNION ALL SELECT 'marker' FROM orders.shard_move_marker "
                "UNION ALL SELECT shown FROM " ROWS_BY_ORDER
                ", orders.ownership WHERE NOT orders.is_in_shards(id, shards)"),
            "");
    expect_like(shard_list(shop, 0), "{'unserved': [], 'moves': [], 'databases': [{'frozen': []}, {'frozen': []}]}");
}
