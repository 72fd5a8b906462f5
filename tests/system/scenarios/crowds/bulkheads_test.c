#include "tests/support/scenario.h"

#include <arpa/inet.h>
#include <poll.h>
#include <unistd.h>

SCENARIO(stuck_placements_delay_no_read_cancel_or_payment) {
    given_stock(shop, "kettle", 1000);
    const struct order to_cancel = buyer_orders(shop, "ada", "kettle", 1);
    const struct order to_pay = buyer_orders(shop, "bob", "kettle", 1);
    PGconn *session = database_session(shop);
    sql_in(session, "BEGIN; LOCK TABLE orders.request"); /* which only placements and their polls use */
    struct burst crowd = {0};
    for (int i = 0; i < 200; i++)
        burst_add(&crowd, with_header("Prefer: respond-async", ordering(shop, text("buyer%d", i), "kettle", 1)));
    expect_replies(&crowd, 200, 202, NULL);

    expect_reply(as_buyer(shop, "ada", "GET /v1/orders"), 200, "{'data': [{'id': '%s'}]}", to_cancel.id);
    buyer_cancels(shop, to_cancel);
    buyer_pays(shop, to_pay);
    expect_stock(shop, "kettle", .available = 999, .sold = 1);

    sql_in(session, "COMMIT");
    expect_stock(shop, "kettle", .available = 799, .reserved = 200, .sold = 1);
}

static int64_t lock_waiters(void) {
    return g_ascii_strtoll(sql(shop, "SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock'"), NULL, 10);
}

SCENARIO(stuck_expiries_delay_no_placement_or_payment) {
    given_stock(shop, "kettle", 1);
    given_sku(shop, "rose", STACK_REPLICAS, "{'pay_window': '2s'}");
    PGconn *session = database_session(shop);
    sql_in(session, "BEGIN");
    for (int stuck = 1; stuck <= STACK_REPLICAS; stuck++) {
        const struct order order = buyer_orders(shop, "ada", "rose", 1);
        sql_in(session, "SELECT FROM orders.orders WHERE id = %s FOR UPDATE", order.id);
        EVENTUALLY(lock_waiters() == stuck, "the expiry should wait for its order");
    }
    buyer_pays(shop, buyer_orders(shop, "bob", "kettle", 1));
    EXPECT(lock_waiters() == STACK_REPLICAS);
    sql_in(session, "COMMIT");
    expect_stock(shop, "rose", .available = STACK_REPLICAS);
}

SCENARIO(a_provider_that_hangs_delays_no_placement_or_callback) {
    given_stock(shop, "kettle", 100);
    const struct attempt early = buyer_starts_paying(shop, buyer_orders(shop, "ada", "kettle", 1));
    provider_has_faults(shop, "{'latency_ms': 3000}");
    struct burst starts = {0};
    for (int i = 0; i < 30; i++) {
        const struct order order = buyer_orders(shop, text("buyer%d", i), "kettle", 1);
        burst_add(&starts, started(buyer_posts(shop, order, "payments {'provider': 'sandbox'}")));
    }
    provider_charges(early);
    expect_order(shop, early.order, "paid");
    buyer_cancels(shop, buyer_orders(shop, "bob", "kettle", 1));
    EXPECT(!starts.at[starts.count - 1]->is_done);
    provider_recovers(shop);
    for (size_t i = 0; i < starts.count; i++)
        finished(starts.at[i]);
}

static int count_done(const struct burst *burst) {
    int done = 0;
    EACH (call, *burst)
        done += (*call)->is_done;
    return done;
}

#define TIGHT "ORDERLY_MAX_WAITING=3 ORDERLY_CLIENT_TIMEOUT=1s ORDERLY_IDLE_TIMEOUT=1s"

SCENARIO(waiting_requests_are_capped_and_quick_ones_still_served, TIGHT) {
    given_stock(shop, "kettle", 2);
    struct call *placing = via_gateway(shop, 0, ordering(shop, "ada", "kettle", 1));
    const struct order order = placed(placing);
    struct call *watch = via_gateway(shop, 0, as_buyer(shop, "ada", "GET /v1/orders/%s", order.id));
    with_header("Prefer: wait=30", with_header(text("If-None-Match: %s", header_of(placing, "ETag")), watch));
    struct burst watchers = {0};
    for (int i = 0; i < 4; i++)
        burst_add(&watchers, started(again(watch)));
    EVENTUALLY(count_done(&watchers) > 0, "one watcher should be turned away");

    struct call *queued = via_gateway(shop, 0, ordering(shop, "bob", "kettle", 1));
    expect_status(queued, 202);
    expect_status(decided(shop, queued), 200);
    expect_status(via_gateway(shop, 0, buyer_posts(shop, order, "cancel")), 200);
    expect_replies(&watchers, 3, 200, "{'status': 'cancelled'}");
    expect_replies(&watchers, 1, 503, "{'code': 'overloaded'}");
}

/* Sends the opening, and then the drip again and again, until the gateway hangs up. */
static void expect_cut_off(const char *opening, const char *drip) {
    const struct sockaddr_in gateway = {AF_INET, htons((uint16_t)shop->stack->port), {htonl(INADDR_LOOPBACK)}};
    const int client = socket(AF_INET, SOCK_STREAM, 0);
    EXPECT(connect(client, (const struct sockaddr *)&gateway, sizeof gateway) == 0);
    EXPECT(send(client, opening, strlen(opening), MSG_NOSIGNAL) == (ssize_t)strlen(opening));
    EVENTUALLY(send(client, drip, strlen(drip), MSG_NOSIGNAL) < 0 ||
                   poll(&(struct pollfd){client, POLLRDHUP}, 1, 0) > 0,
               "the gateway should close the connection");
    close(client);
}

SCENARIO(silent_trickling_and_idle_clients_are_cut_off, TIGHT) {
    expect_cut_off("", "");
    expect_cut_off("GET /v1/skus HTTP/1.1\r\nHost: shop\r\nX-Slow: ", "z");
    expect_cut_off("POST /v1/orders HTTP/1.1\r\nHost: shop\r\nContent-Length: 60000\r\n\r\n", " ");
    expect_cut_off("GET /v1/skus HTTP/1.1\r\nHost: shop\r\n\r\n", "");
}

SCENARIO(waiting_placements_leave_room_for_a_long_poll, "ORDERLY_MAX_WAITING=8") {
    given_stock(shop, "kettle", 20);
    struct call *placing = via_gateway(shop, 0, ordering(shop, "ada", "kettle", 1));
    const struct order order = placed(placing);
    process_freezes(shop, "inventory");
    struct burst crowd = {0};
    for (int i = 0; i < 8; i++)
        burst_add(&crowd, started(with_header("Prefer: wait=30",
                                              via_gateway(shop, 0, ordering(shop, text("bob%d", i), "kettle", 1)))));
    EVENTUALLY(count_done(&crowd) == 1, "one placement should get its 202 at once");

    struct call *watch = via_gateway(shop, 0, as_buyer(shop, "ada", "GET /v1/orders/%s", order.id));
    with_header("Prefer: wait=1", with_header(text("If-None-Match: %s", header_of(placing, "ETag")), watch));
    expect_status(watch, 304);
    process_thaws(shop, "inventory");
    expect_replies(&crowd, 7, 201, "{'status': 'pending_payment'}");
}
