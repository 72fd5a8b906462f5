#include "tests/support/scenario.h"

static struct call *reading(unsigned gateway, struct order order) {
    return via_gateway(shop, gateway, as_buyer(shop, "ada", "GET /v1/orders/%s", order.id));
}

static int64_t hits(void) {
    return shop_metric(shop, "gateway", "orderly_order_cache_hits_total");
}

SCENARIO(a_recent_order_is_read_from_the_cache_by_its_buyer_alone) {
    given_stock(shop, "kettle", 1);
    const struct order order = placed(via_gateway(shop, 0, ordering(shop, "ada", "kettle", 1)));
    const int64_t before = hits();
    expect_reply(reading(0, order), 200, "{'status': 'pending_payment'}");
    expect_number(hits() - before, 1);
    expect_problem(via_gateway(shop, 0, as_buyer(shop, "eve", "GET /v1/orders/%s", order.id)), 404, "not_found");
}

SCENARIO(a_buyer_never_reads_an_older_status_than_they_were_told) {
    given_stock(shop, "kettle", 1);
    for (unsigned round = 0; round < 40; round++) {
        const unsigned gateway = round % STACK_REPLICAS;
        const struct order order = placed(via_gateway(shop, gateway, ordering(shop, "ada", "kettle", 1)));
        struct burst racing_reads = {0};
        for (int i = 0; i < 5; i++)
            burst_add(&racing_reads, reading(gateway, order));
        burst_start(&racing_reads);
        expect_reply(via_gateway(shop, gateway, buyer_posts(shop, order, "cancel")), 200, "{'status': 'cancelled'}");
        expect_reply(reading(gateway, order), 200, "{'status': 'cancelled'}");
        expect_replies(&racing_reads, 5, 200, NULL);
        expect_reply(reading(gateway, order), 200, "{'status': 'cancelled'}");
    }
}

SCENARIO(a_change_reaches_the_cache_of_every_gateway) {
    given_stock(shop, "kettle", 1);
    const struct order order = buyer_orders(shop, "ada", "kettle", 1);
    for (unsigned gateway = 0; gateway < STACK_REPLICAS; gateway++)
        expect_reply(reading(gateway, order), 200, "{'status': 'pending_payment'}");
    buyer_pays(shop, order);
    staff_edit_sku(shop, "kettle", "{'price': 1200}");
    const int64_t misses = shop_metric(shop, "gateway", "orderly_order_cache_misses_total");
    for (unsigned gateway = 0; gateway < STACK_REPLICAS; gateway++) {
        expect_soon(reading(gateway, order), 200, "{'status': 'paid'}");
        expect_soon(via_gateway(shop, gateway, as_visitor(shop, "GET /v1/skus/$kettle")), 200, "{'price': 1200}");
    }
    expect_number(shop_metric(shop, "gateway", "orderly_order_cache_misses_total"), misses);
}

/* A change made in SQL is announced to nobody, like one whose announcement is lost. */
static void expect_caches_emptied_by_killing(const char *process) {
    given_stock(shop, "kettle", 1);
    struct call *look = via_gateway(shop, 0, as_visitor(shop, "GET /v1/skus/$kettle"));
    expect_reply(look, 200, "{'price': 1000}");
    sql(shop, "UPDATE inventory.sku SET price = 1200 WHERE sku = '$kettle'");
    const int64_t drops = shop_metric(shop, "gateway", "orderly_cache_drops_total");

    process_is_killed(shop, process);
    shop_recovers(shop);
    EVENTUALLY(shop_metric(shop, "gateway", "orderly_cache_drops_total") >= drops + STACK_REPLICAS,
               "each gateway should empty its caches");
    expect_soon(again(look), 200, "{'price': 1200}");
}

SCENARIO(the_caches_are_emptied_when_the_broker_connection_breaks, "ORDERLY_PAY_WINDOW=1h") {
    expect_caches_emptied_by_killing("nats");
}

/* Each has a stack of its own, since a replica's silence would empty the caches amid a later story. */
SCENARIO(the_caches_are_emptied_when_a_service_dies_with_invalidations_unsent, "ORDERLY_PAY_WINDOW=2h") {
    /* Gateways miss only a replica that they have heard. */
    EVENTUALLY(shop_metric(shop, "gateway", "orderly_live_gateways") == 4, "each gateway should hear heartbeats");
    expect_soon(as_staff(shop, "GET /admin/v1/live"), 200, "{'processes': {'inventory': 2}}");
    expect_caches_emptied_by_killing("inventory");
}

static struct call *visiting(const char *path) {
    return via_gateway(shop, 0, as_visitor(shop, "GET %s", path));
}

SCENARIO(lists_and_misses_come_from_the_cache_and_stay_fresh) {
    given_stock(shop, "kettle", 1);
    const char *const paths[] = {"/v1/skus?limit=1", "/v1/skus?sku=$kettle,$teapot", "/v1/skus/$teapot"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        expect_text(header_of(visiting(paths[i]), "Cache-Control"), "public, max-age=1");

    PGconn *session = database_session(shop);
    sql_in(session, "BEGIN; LOCK inventory.sku");
    struct call *list = visiting(paths[0]);
    expect_reply(list, 200, "{'data': [{'sku': '$kettle'}]}");
    expect_reply(visiting(paths[1]), 200, "{'data': [{'sku': '$kettle'}]}");
    expect_problem(visiting(paths[2]), 404, "not_found");
    struct call *again_if_changed = with_header(text("If-None-Match: %s", header_of(list, "ETag")), again(list));
    expect_status(again_if_changed, 304);
    sql_in(session, "COMMIT");

    given_stock(shop, "teapot", 1);
    expect_soon(again(again_if_changed), 200, "{'data': [{'sku': '$teapot', 'available': 1}]}");
    expect_reply(visiting(paths[1]), 200, "{'data': [{'sku': '$teapot'}, {'sku': '$kettle'}]}");
}

SCENARIO(reads_that_miss_the_cache_are_limited, "ORDERLY_CATALOG_RATE=2") {
    given_stock(shop, "kettle", 1);
    expect_status(visiting("/v1/skus/$kettle"), 200);
    int asked = 0;
    EVENTUALLY(finished(visiting(text("/v1/skus/made-up-%d", asked++)))->status == 429, "misses should be limited");
    expect_status(visiting("/v1/skus/$kettle"), 200);
}
