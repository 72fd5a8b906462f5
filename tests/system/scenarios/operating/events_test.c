#include "tests/support/broker.h"
#include "tests/support/feed.h"
#include "tests/support/scenario.h"

static json_t *expect_read(struct feed_reader *reader, size_t count, const char *pattern) {
    json_t *found;
    EVENTUALLY(json_array_size(found = feed_read_on(shop, reader, pattern)) == count,
               "expected %zu events like %s, not %s", count, pattern, json_shown(found));
    return found;
}

static const char *about(struct order order, const char *type) {
    return text("{'order_id': '%s', 'type': '%s'}", order.id, type);
}

static void expect_rising_versions(json_t *events) {
    int64_t version = 0;
    EACH_ELEMENT (event, events) {
        EXPECT(number_at(event, "version") >= version);
        version = number_at(event, "version");
    }
}

SCENARIO(the_feed_and_the_stream_tell_the_life_of_an_order_with_one_paid) {
    struct feed_reader reader = feed_reader_from_now(shop);
    given_stock(shop, "kettle", 1);
    const struct attempt attempt = buyer_starts_paying(shop, buyer_orders(shop, "ada", "kettle", 1));
    const struct order order = attempt.order;
    expect_status(at_the_provider(attempt, "{'outcome': 'succeeded', 'callbacks': 5}"), 200);
    expect_order(shop, order, "paid");
    expect_status(buyer_posts(shop, order, "refund-requests {}"), 200);
    expect_reply(staff_posts(shop, order, "refund-requests/deny {'reason': 'no'}"), 200, "{'status': 'paid'}");
    staff_ship(shop, order);
    expect_status(buyer_posts(shop, order, "complete"), 200);

    expect_read(&reader, 1, about(order, "order.completed"));
    expect_read(&reader, 1, about(order, "order.shipped"));
    expect_read(&reader, 1, about(order, "order.paid"));
    json_t *life = feed_read_on(shop, &reader, about(order, "*"));
    expect_like(value_at(life, "0"), "{'type': 'order.placed', 'id': '*', 'at': '*'}");
    expect_rising_versions(life);

    json_t *streamed;
    EVENTUALLY(json_array_size(streamed = streamed_events(shop, order.id)) == json_array_size(life),
               "the stream holds %s", json_shown(streamed));
    EACH_ELEMENT (event, streamed)
        expect_number(json_array_size(those_like(life, "%s", json_shown(event))), 1);
}

SCENARIO(a_refusal_is_no_event) {
    struct feed_reader reader = feed_reader_from_now(shop);
    given_stock(shop, "kettle", 1);
    expect_problem(ordering(shop, "ada", "kettle", 2), 409, "sold_out");
    const struct order order = buyer_orders(shop, "ada", "kettle", 1);
    buyer_cancels(shop, order);
    expect_read(&reader, 1, about(order, "order.cancelled"));
    expect_like(those_like(reader.events, "{'buyer': '$ada'}"),
                "[{'type': 'order.placed'}, {'type': 'order.cancelled'}]");
}

SCENARIO(a_reader_who_keeps_up_with_many_writers_misses_nothing) {
    enum { ORDERS = 150 };
    struct feed_reader reader = feed_reader_from_now(shop);
    given_stock(shop, "kettle", ORDERS);
    struct burst placings = {0}, cancels = {0};
    for (int i = 0; i < ORDERS; i++) {
        burst_add(&placings, started(ordering(shop, "ada", "kettle", 1)));
        if (i >= 10)
            burst_add(&cancels, started(buyer_posts(shop, placed(placings.at[i - 10]), "cancel")));
        if (i % 3 == 0)
            feed_read_on(shop, &reader, "{}");
    }
    expect_replies(&cancels, ORDERS - 10, 200, NULL);

    expect_read(&reader, ORDERS - 10, "{'buyer': '$ada', 'type': 'order.cancelled'}");
    expect_read(&reader, ORDERS, "{'buyer': '$ada', 'type': 'order.placed'}");
    EACH (placing, placings)
        expect_number(json_array_size(those_like(reader.events, "%s", about(placed(*placing), "order.placed"))), 1);
}

SCENARIO(an_event_whose_transaction_commits_late_is_not_skipped) {
    given_stock(shop, "kettle", 2);
    const struct order slow = buyer_orders(shop, "ada", "kettle", 1);
    struct feed_reader reader = feed_reader_from_now(shop);

    /* The commit of the next change to the slow order waits for this lock, with its event already written. */
    PGconn *gate = database_session(shop);
    sql_in(gate, "SELECT pg_advisory_lock(%s)", slow.id);
    sql(shop,
        "CREATE FUNCTION public.wait_at_gate() RETURNS trigger LANGUAGE plpgsql"
        " AS 'BEGIN PERFORM pg_advisory_xact_lock(NEW.id); RETURN NULL; END';"
        "CREATE CONSTRAINT TRIGGER gate AFTER UPDATE ON orders.orders INITIALLY DEFERRED"
        " FOR EACH ROW WHEN (NEW.id = %s) EXECUTE FUNCTION public.wait_at_gate()",
        slow.id);
    struct call *cancel = started(buyer_posts(shop, slow, "cancel"));
    expect_sql(shop, "1", "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted");
    const struct order quick = buyer_orders(shop, "bob", "kettle", 1);
    expect_like(feed_read_on(shop, &reader, about(slow, "order.cancelled")), "[]");

    sql_in(gate, "SELECT pg_advisory_unlock_all()");
    expect_status(cancel, 200);
    expect_read(&reader, 1, about(slow, "order.cancelled"));
    expect_read(&reader, 1, about(quick, "order.placed"));
    sql(shop, "DROP TRIGGER gate ON orders.orders; DROP FUNCTION public.wait_at_gate");
}

SCENARIO(the_feed_outlives_the_disk_of_the_broker_and_the_stream_resumes) {
    struct feed_reader reader = feed_reader_from_now(shop);
    given_stock(shop, "kettle", 2);
    const struct order before = given_paid_order(shop, "ada", "kettle", 1);
    broker_loses_its_disk(shop);
    shop_recovers(shop);
    expect_read(&reader, 1, about(before, "order.paid"));

    const struct order after = buyer_orders(shop, "bob", "kettle", 1);
    EVENTUALLY(json_array_size(streamed_events(shop, after.id)) > 0, "the new stream stays without the order");
}

SCENARIO(an_unfit_feed_cursor_is_refused) {
    expect_invalid(as_staff(shop, "GET /admin/v1/events?after=nonsense"), "after");
}
