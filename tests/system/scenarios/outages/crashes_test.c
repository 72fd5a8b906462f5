#include "tests/support/broker.h"
#include "tests/support/scenario.h"

/* Requests that were lost on their way end at this deadline. */
#define SHORT_DEADLINE "ORDERLY_PLACE_DEADLINE=3s"

enum { CROWD = 40, PLENTY = 1000 };

/* Orders, and payments of earlier orders, all under way. */
struct traffic {
    struct burst orders, payments;
    struct attempt attempts[CROWD];
};

static struct traffic given_buyers_about_to_order_and_pay(void) {
    struct traffic traffic = {0};
    given_stock(shop, "kettle", PLENTY);
    for (int i = 0; i < CROWD; i++) {
        traffic.attempts[i] = buyer_starts_paying(shop, buyer_orders(shop, text("payer%d", i), "kettle", 1));
        burst_add(&traffic.payments, at_the_provider(traffic.attempts[i], "{'outcome': 'succeeded'}"));
        burst_add(&traffic.orders, with_header("Prefer: wait=1", ordering(shop, text("buyer%d", i), "kettle", 1)));
    }
    return traffic;
}

static void traffic_begins(struct traffic *traffic) {
    for (int i = 0; i < CROWD / 2; i++) {
        started(traffic->payments.at[i]);
        started(traffic->orders.at[i]);
    }
}

static void traffic_goes_on(struct traffic *traffic) {
    burst_start(&traffic->orders);
    expect_replies(&traffic->payments, CROWD, 200, NULL);
    EACH (call, traffic->orders)
        finished(*call);
}

/* What the buyer was told stays true, and repeating the key then leaves exactly one order. */
static void expect_one_outcome(struct call *request) {
    struct call *outcome = decided(shop, request);
    struct call *orders = with_token(request->token, as_visitor(shop, "GET /v1/orders"));
    const char *id = "*";
    if (outcome->status == 200 || outcome->status == 201) {
        id = text_at(outcome->json, "id");
    } else if (outcome->status == 409) {
        expect_problem(outcome, 409, "request_expired");
        expect_soon(orders, 200, "{'data': []}");
    } else if (request->status != 0) {
        expect_status(request, 503);
        EXPECT(header_of(request, "Retry-After"));
    }
    expect_soon(with_header("Prefer: wait=30", again(request)), 201, "{'id': '%s'}", id);
    expect_soon(orders, 200, "{'data': [{'id': '%s'}]}", id);
}

static void expect_everything_settles(struct traffic *traffic) {
    shop_recovers(shop);
    for (int i = 0; i < CROWD; i++)
        expect_history(shop, traffic->attempts[i].order, "reserving pending_payment paying paid");
    EACH (request, traffic->orders)
        expect_one_outcome(*request);
    expect_stock(shop, "kettle", .available = PLENTY - 2 * CROWD, .reserved = CROWD, .sold = CROWD);
}

SCENARIO(the_broker_stops_and_the_order_service_restarts_amid_orders_and_callbacks, SHORT_DEADLINE) {
    struct traffic traffic = given_buyers_about_to_order_and_pay();
    traffic_begins(&traffic);
    process_freezes(shop, "nats");
    traffic_goes_on(&traffic);
    process_is_killed(shop, "order");
    process_is_killed(shop, "nats");
    expect_everything_settles(&traffic);
}

SCENARIO(everything_settles_after_the_broker_loses_its_disk, SHORT_DEADLINE) {
    struct traffic traffic = given_buyers_about_to_order_and_pay();
    process_freezes(shop, "inventory"); /* so that the disk surely holds messages that nobody has read */
    traffic_begins(&traffic);
    expect_order(shop, traffic.attempts[0].order, "paid");
    broker_loses_its_disk(shop);
    process_thaws(shop, "inventory");
    traffic_goes_on(&traffic);
    expect_everything_settles(&traffic);
}

SCENARIO(everything_settles_after_postgres_is_killed, SHORT_DEADLINE) {
    struct traffic traffic = given_buyers_about_to_order_and_pay();
    traffic_begins(&traffic);
    process_is_killed(shop, "postgres");
    traffic_goes_on(&traffic);
    expect_everything_settles(&traffic);
}

static const char *const services[] = {"gateway", "order", "inventory", "payment-callback", "timeout"};

SCENARIO(everything_settles_after_every_service_is_killed, SHORT_DEADLINE) {
    struct traffic traffic = given_buyers_about_to_order_and_pay();
    traffic_begins(&traffic);
    for (size_t i = 0; i < G_N_ELEMENTS(services); i++)
        process_is_killed(shop, services[i]);
    traffic_goes_on(&traffic);
    expect_everything_settles(&traffic);
}

SCENARIO(everything_settles_after_every_service_is_asked_to_stop, SHORT_DEADLINE) {
    struct traffic traffic = given_buyers_about_to_order_and_pay();
    const size_t stops = json_array_size(those_like(shop_logs(shop), "{'message': 'stopping'}"));
    traffic_begins(&traffic);
    for (size_t i = 0; i < G_N_ELEMENTS(services); i++)
        process_is_asked_to_stop(shop, services[i]);
    traffic_goes_on(&traffic);
    expect_everything_settles(&traffic);
    expect_number(json_array_size(those_like(shop_logs(shop), "{'message': 'stopping'}")) - stops,
                  G_N_ELEMENTS(services) * STACK_REPLICAS);
}

SCENARIO(a_request_that_inventory_answers_too_late_never_becomes_an_order, SHORT_DEADLINE) {
    given_stock(shop, "kettle", 1);
    process_freezes(shop, "inventory");
    struct call *request = with_header("Prefer: respond-async", ordering(shop, "ada", "kettle", 1));
    expect_status(request, 202);
    expect_problem(decided(shop, request), 409, "request_expired");

    process_thaws(shop, "inventory");
    expect_promises_kept(shop);
    expect_stock(shop, "kettle", .available = 1);
    expect_no_orders(shop, "ada");
    placed(with_header("Prefer: wait=30", again(request)));
    expect_problem(decided(shop, request), 409, "request_expired");
}

SCENARIO(a_request_that_nobody_asks_about_expires_too, SHORT_DEADLINE) {
    given_stock(shop, "kettle", 1);
    process_freezes(shop, "inventory");
    expect_status(with_header("Prefer: respond-async", ordering(shop, "ada", "kettle", 1)), 202);
    expect_sql(shop, "rejected", "SELECT status FROM orders.orders WHERE buyer = '$ada'");
    process_thaws(shop, "inventory");
    expect_promises_kept(shop);
    expect_stock(shop, "kettle", .available = 1);
}

SCENARIO(a_request_that_the_order_service_reads_too_late_never_becomes_an_order, SHORT_DEADLINE) {
    given_stock(shop, "kettle", 1);
    process_freezes(shop, "order");
    struct call *request = with_header("Prefer: respond-async", ordering(shop, "ada", "kettle", 1));
    clock_reaches(time_at(expect_status(request, 202), "deadline"));
    process_thaws(shop, "order");
    expect_problem(decided(shop, request), 409, "request_expired");
    expect_no_orders(shop, "ada");
}
