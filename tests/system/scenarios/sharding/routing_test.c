/* Which database a request reaches, and what happens when it is not there. */
#include "common/domain/addresses.h"
#include "tests/support/broker.h"
#include "tests/support/feed.h"
#include "tests/support/spread.h"
#include "tests/system/scenarios/sharding/moves.h"

#include "tests/support/scenario.h"

#include <signal.h>

static void expect_gateways_hear(const char *database, bool is_up) {
    const char *metric = text("orderly_order_database_up{database=\"%s\"}", database);
    EVENTUALLY(shop_metric(shop, "gateway", metric) == (is_up ? STACK_REPLICAS : 0), "%s is not %d", metric, is_up);
}

/* Every call that a buyer has, which all would stall or fail if they needed the database that is out of reach. */
static void expect_served_in_full(const char *buyer) {
    const struct order paid = given_paid_order(shop, buyer, "kettle", 1),
                       unpaid = buyer_orders(shop, buyer, "kettle", 1);
    buyer_cancels(shop, unpaid);
    expect_problem(ordering(shop, buyer, "kettle", 1000), 409, "sold_out");
    expect_reply(as_buyer(shop, buyer, "GET /v1/orders?limit=2"), 200, "{'data': [{'id': '%s'}, {'id': '%s'}]}",
                 unpaid.id, paid.id);
    expect_status(as_buyer(shop, buyer, "GET /v1/orders/%s/history", paid.id), 200);
    expect_reply(as_staff(shop, "GET /admin/v1/orders?buyer=$%s&limit=1", buyer), 200, "{'data': [{'id': '%s'}]}",
                 unpaid.id);
    staff_ship(shop, paid);
}

static void expect_unavailable(struct call *call) {
    expect_problem(call, 503, "unavailable");
    EXPECT(header_of(call, "Retry-After"));
}

SCENARIO(with_one_database_down_its_buyers_get_503_at_once_and_the_others_are_served, TWO_DATABASES) {
    const char *lucky = buyer_at_home_in(0), *unlucky = buyer_at_home_in(1);
    expect_even_spread(shop);
    given_sku(shop, "kettle", 10, "{'seller': '$acme'}");
    const struct order order = buyer_orders(shop, unlucky, "kettle", 1);
    const struct attempt attempt = buyer_starts_paying(shop, order);
    struct feed_reader reader = feed_reader_from_now(shop);

    /* The worst kind of outage: connections are neither refused nor answered. */
    PGconn *remote = order_database(shop, 1);
    process_freezes(shop, "postgres-orders1");
    order_service_is_disconnected(remote);
    expect_gateways_hear("orders1", false);
    expect_reply(
        as_staff(shop, "GET /admin/v1/live"), 200,
        "{'order_databases': [{'name': 'orders', 'up': true}, {'name': 'orders1', 'up': false, 'shards': 32}]}");

    /* Had it been queued, this would be a 202. */
    struct call *refused = with_header("Prefer: respond-async", ordering(shop, unlucky, "kettle", 1));
    expect_unavailable(refused);
    expect_unavailable(buyer_posts(shop, order, "cancel"));
    expect_unavailable(as_buyer(shop, unlucky, "GET /v1/orders"));
    expect_unavailable(as_staff(shop, "GET /admin/v1/orders"));
    expect_unavailable(as_staff(shop, "GET /admin/v1/events?after=%s", reader.cursor));
    provider_charges(attempt);
    expect_served_in_full(lucky);
    expect_soon(as_staff(shop, "GET /admin/v1/orders?seller=$acme&limit=2"), 200,
                "{'data': [{'buyer': '$%s'}, {'buyer': '$%s'}]}", lucky, lucky);
    EXPECT(feed_read_page(shop, &reader) > 0);

    process_thaws(shop, "postgres-orders1");
    expect_gateways_hear("orders1", true);
    expect_order_like(shop, order, "{'status': 'paid', 'cancel_requested_at': null}");
    expect_text(feed_story_of(shop, &reader, order), "order.paid");
    expect_status(decided(shop, again(refused)), 200);
}

SCENARIO(a_long_poll_of_the_feed_ignores_the_late_answer_of_a_database_that_it_gave_up_on, TWO_DATABASES) {
    expect_even_spread(shop);
    given_stock(shop, "kettle", 1);
    struct feed_reader reader = feed_reader_from_now(shop);
    struct call *poll =
        started(with_header("Prefer: wait=30", as_staff(shop, "GET /admin/v1/events?after=%s", reader.cursor)));
    PGconn *remote = order_database(shop, 1);
    sql_in(remote, "BEGIN; LOCK orders.ownership, orders.event");
    expect_gateways_hear("orders1", false);
    sql_in(remote, "COMMIT");
    expect_gateways_hear("orders1", true);

    const struct order order = buyer_orders(shop, buyer_at_home_in(1), "kettle", 1);
    const json_t *page = expect_reply(poll, 200, "{'data': [{'type': 'order.placed', 'order_id': '%s'}]}", order.id);
    expect_reply(as_staff(shop, "GET /admin/v1/events?after=%s", text_at(page, "next_cursor")), 200, "{'data': []}");
}

/* The stack's own replicas serve every database. This one is given the URL of one. */
static const char *const *settings_of_replica(unsigned database, const char *url) {
    const char *const settings[] = {text("%s=%s", order_databases[database].url_setting, url),
                                    text("ORDERLY_NATS_URL=%s", stack_setting(shop->stack, "ORDERLY_NATS_URL")),
                                    text("ORDERLY_METRICS_LISTEN=127.0.0.1:%d", shop->stack->spare_port),
                                    "ORDERLY_LOG_LEVEL=error", NULL};
    return arena_copy(story_arena, settings, sizeof settings);
}

static struct program replica_starts(const char *const *settings) {
    return program_starts((struct command){.program = ORDERLY_BIN_DIR "/orderly-order", .settings = settings});
}

SCENARIO(a_replica_serves_only_the_database_that_it_is_given, TWO_DATABASES) {
    expect_even_spread(shop);
    given_stock(shop, "kettle", 10);
    const char *second_url = stack_setting(shop->stack, order_databases[1].url_setting);
    expect_complaint(program_ends(replica_starts(settings_of_replica(2, second_url))),
                     "ORDERLY_ORDER_DATABASE_2_URL must lead to order database 2, but leads to number 1");

    pid_t *paused = &shop->stack->paused[MAX_PROCESSES - 1]; /* `up` must not replace what is stopped here */
    EXPECT(kill(*paused = shop->stack->up, SIGSTOP) == 0);
    process_is_asked_to_stop(shop, "order");
    const struct program replica = replica_starts(settings_of_replica(1, second_url));
    expect_gateways_hear("orders", false);
    expect_gateways_hear("orders1", true);
    expect_served_in_full(buyer_at_home_in(1));
    expect_unavailable(with_header("Prefer: respond-async", ordering(shop, buyer_at_home_in(0), "kettle", 1)));

    EXPECT(kill(*paused, SIGCONT) == 0 && kill(replica.pid, SIGTERM) == 0);
    expect_success(program_ends(replica));
    *paused = 0;
    shop_recovers(shop);
    expect_even_spread(shop);
}

SCENARIO(each_database_has_dead_letters_of_its_own, TWO_DATABASES) {
    struct envelope_writer envelope = new_envelope();
    envelope_add(&envelope, pb_choose(PB_NEW(story_arena, Item), PB_NEW(story_arena, PlaceOrder)));
    broker_carries(shop, order_databases[1].lanes[ORDER_PLACEMENTS], envelope.packed);
    const json_t *letters = expect_soon(as_staff(shop, "GET /admin/v1/dead-letters?service=orders1"), 200,
                                        "{'data': [{'service': 'orders1', 'kind': 'PlaceOrder'}]}");
    expect_reply(as_staff(shop, "GET /admin/v1/dead-letters?service=orders"), 200, "{'data': []}");
    EVENTUALLY(shop_metric(shop, "order", "orderly_dead_letters_waiting{database=\"orders1\"}") == STACK_REPLICAS,
               "the dead letter is not counted");
    expect_number(shop_metric(shop, "order", "orderly_dead_letters_waiting{database=\"orders\"}"), 0);
    expect_status(as_staff(shop, "POST /admin/v1/dead-letters/%s/discard", text_at(letters, "data.0.id")), 200);
}
