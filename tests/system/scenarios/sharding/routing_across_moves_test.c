/* What was handed out or set going before a move, and is used or arrives after it. */
#include "common/domain/ids.h"
#include "tests/support/feed.h"
#include "tests/support/spread.h"
#include "tests/system/scenarios/sharding/moves.h"

#include "tests/support/scenario.h"

static struct call *queued(struct call *placing) {
    expect_status(with_header("Prefer: respond-async", placing), 202);
    return placing;
}

static void move_resumes(const char *options) {
    expect_success(operator_runs(shop, "shard move --resume %s", options));
}

SCENARIO(keys_and_locations_from_before_a_move_keep_their_meaning, TWO_DATABASES) {
    const char *ada = buyer_at_home_in(1);
    const struct route route = route_of(ada);
    expect_even_spread(shop);
    given_stock(shop, "kettle", 10);
    struct call *accepted = queued(ordering(shop, ada, "kettle", 1)),
                *refused = queued(
                    ordering_with(shop, ada, "{'lines': [{'sku': '$kettle', 'quantity': 1}], 'expected_total': 1}"));
    const struct order order = order_from(expect_status(decided(shop, accepted), 200));
    expect_problem(decided(shop, refused), 409, "price_changed");
    shard_moves_away(shop, route, "--until verify");

    process_freezes(shop, "inventory");
    struct call *undecided = queued(ordering(shop, ada, "kettle", 2));
    PGconn *source = order_database(shop, route.home);
    EVENTUALLY(*sql_in(source, "SELECT id FROM orders.orders WHERE buyer = '$%s' AND status = 'reserving'", ada),
               "no order is reserving");
    sql_in(source, "BEGIN; LOCK orders.inbox IN SHARE MODE"); /* these two stay in the source's queue */
    struct call *repeat = queued(again(accepted)), *late = queued(ordering(shop, ada, "kettle", 3));
    move_resumes("--until release");
    sql_in(source, "COMMIT");
    process_thaws(shop, "inventory");
    move_resumes("");

    expect_reply(decided(shop, accepted), 200, "{'id': '%s'}", order.id);
    expect_reply(decided(shop, repeat), 200, "{'id': '%s'}", order.id);
    expect_problem(decided(shop, refused), 409, "price_changed");
    expect_reply(decided(shop, undecided), 200, "{'status': 'pending_payment', 'lines': [{'quantity': 2}]}");
    expect_problem(decided(shop, late), 409, "request_expired");

    expect_spread(shop, 33, 31);
    expect_text(placed(with_header("Prefer: wait=30", again(accepted))).id, order.id);
    expect_problem(with_key(accepted->key, ordering(shop, ada, "kettle", 4)), 422, "idempotency_key_reused");
    placed(with_header("Prefer: wait=30", again(late)));
    expect_problem(decided(shop, late), 409, "request_expired");
    expect_stock(shop, "kettle", .available = 4, .reserved = 6);
    shard_moves_home(shop, route);
}

SCENARIO(a_timer_and_a_payment_follow_their_orders, TWO_DATABASES) {
    const char *ada = buyer_at_home_in(0);
    const struct route route = route_of(ada);
    expect_even_spread(shop);
    given_stock(shop, "kettle", 1);
    given_sku(shop, "teapot", 1, "{'pay_window': '100ms'}");
    const struct order paying = buyer_orders(shop, ada, "kettle", 1);
    const struct attempt attempt = buyer_starts_paying(shop, paying);
    process_freezes(shop, "timeout");
    const struct order unpaid = buyer_orders(shop, ada, "teapot", 1);
    const int64_t forwarded = shop_metric(shop, "order", "orderly_forwarded_items_total");

    shard_moves_away(shop, route, "--until freeze");
    process_thaws(shop, "timeout");
    expect_sql(shop, "order0-timers", "SELECT DISTINCT queue FROM orders.outbox WHERE queue LIKE 'order%%'");
    expect_problem(buyer_posts(shop, unpaid, "cancel"), 503, "unavailable");
    expect_problem(ordering(shop, ada, "kettle", 1), 503, "unavailable");
    expect_problem(as_staff(shop, "GET /admin/v1/orders/%s", paying.id), 503, "unavailable");
    expect_problem(as_staff(shop, "GET /admin/v1/orders"), 503, "unavailable");
    EVENTUALLY(shop_metric(shop, "order", "orderly_frozen_shards{database=\"orders\"}") == STACK_REPLICAS &&
                   shop_metric(shop, "order", "orderly_unfinished_moves{database=\"orders1\"}") == STACK_REPLICAS,
               "the metrics do not show the move");

    move_resumes("");
    provider_charges(attempt);
    expect_order(shop, paying, "paid");
    expect_order_like(shop, unpaid, "{'status': 'cancelled', 'cancel_reason': 'timeout'}");
    expect_stock(shop, "teapot", .available = 1);
    EVENTUALLY(shop_metric(shop, "order", "orderly_forwarded_items_total") >= forwarded + 2, "nothing was passed on");
    shard_moves_home(shop, route);
}

static const char *ids_in(json_t *orders) {
    GString *ids = arena_string(story_arena);
    EACH_ELEMENT (order, orders)
        g_string_append_printf(ids, "%s ", text_at(order, "id"));
    return ids->str;
}

SCENARIO(cursors_page_through_all_databases_and_outlast_a_move, TWO_DATABASES) {
    const char *const buyers[] = {buyer_at_home_in(0), buyer_at_home_in(1)};
    const struct route route = route_of(buyers[1]);
    expect_even_spread(shop);
    given_sku(shop, "kettle", 10, "{'seller': '$acme'}");
    struct feed_reader reader = feed_reader_from_now(shop);
    const struct order first = buyer_orders(shop, buyers[1], "kettle", 1);
    const char *from = text_at(expect_order(shop, first, "pending_payment"), "created_at");
    const char *newest_first = text("%s ", first.id);
    for (int i = 0; i < 6; i++)
        newest_first = text("%s %s", buyer_orders(shop, buyers[i % 3 == 0], "kettle", 1).id, newest_first);
    buyer_pays(shop, first);
    expect_soon(as_staff(shop, "GET /admin/v1/orders?seller=$acme&status=paid"), 200, "{'data': [{}]}");

    const char *const searches[] = {text("from=%s", from), "seller=$acme"};
    const json_t *first_pages[2];
    for (size_t i = 0; i < 2; i++) {
        expect_text(ids_in(whole_list(as_staff(shop, "GET /admin/v1/orders?limit=2&%s", searches[i]))), newest_first);
        first_pages[i] = expect_status(as_staff(shop, "GET /admin/v1/orders?limit=2&%s", searches[i]), 200);
    }
    feed_read_page(shop, &reader);

    shard_moves_away(shop, route, "--until release"); /* both databases have the shard's rows */
    expect_spread(shop, 33, 31);
    staff_ship(shop, first);
    for (size_t i = 0; i < 2; i++) {
        const json_t *rest = expect_reply(
            as_staff(shop, "GET /admin/v1/orders?%s&cursor=%s", searches[i], text_at(first_pages[i], "next_cursor")),
            200, "{'next_cursor': null}");
        expect_text(text("%s%s", ids_in(value_at(first_pages[i], "data")), ids_in(value_at(rest, "data"))),
                    newest_first);
    }
    expect_text(feed_story_of(shop, &reader, first),
                "order.placed order.paid order.shipping order.shipment_added order.shipped");
    expect_number((int64_t)json_array_size(those_like(reader.events, "{'type': 'order.placed'}")), 7);
    move_resumes("");
    shard_moves_home(shop, route);
}

SCENARIO(an_id_is_not_given_twice_when_the_new_database_has_the_old_time_and_number, TWO_DATABASES) {
    const char *ada = buyer_at_home_in(0);
    const struct route route = route_of(ada);
    expect_even_spread(shop);
    given_stock(shop, "kettle", 2);
    const struct order first = buyer_orders(shop, ada, "kettle", 1);
    const char *created_at = text_at(expect_order(shop, first, "pending_payment"), "created_at");
    shard_moves_away(shop, route, "");

    const uint64_t id = g_ascii_strtoull(first.id, NULL, 10);
    PGconn *target = order_database(shop, route.away);
    sql_in(target,
           "ALTER FUNCTION clock_timestamp RENAME TO true_clock;"
           "CREATE FUNCTION pg_catalog.clock_timestamp() RETURNS timestamptz RETURN timestamptz '%s';"
           "ALTER SEQUENCE orders.order_number RESTART %" PRIu64,
           created_at, id % 65536 + 65536);
    order_service_is_disconnected(target);
    expect_spread(shop, 31, 33);
    const struct order second = buyer_orders(shop, ada, "kettle", 1);
    sql_in(target, "DROP FUNCTION clock_timestamp; ALTER FUNCTION true_clock RENAME TO clock_timestamp");

    expect_text(second.id, id_format(story_arena, id + 1));
    expect_stock(shop, "kettle", .reserved = 2);
    shard_moves_home(shop, route);
}
