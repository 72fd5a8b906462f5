#include "tests/support/scenario.h"

static const char *const services[] = {"gateway", "order", "inventory", "payment-callback", "timeout"};

static json_t *replicas_of(const char *service) {
    json_t *replicas = those_like(value_at(shop->stack->status, "processes"), "{'name': '%s'}", service);
    expect_number(json_array_size(replicas), STACK_REPLICAS);
    return replicas;
}

static json_t *logged_by(const char *service, const char *member, const char *value) {
    json_t *lines;
    EVENTUALLY(json_array_size(lines = those_like(shop_logs(shop), "{'service': '%s', '%s': '%s', 'time': '*'}",
                                                  service, member, value)) > 0,
               "%s logged no line with the %s %s", service, member, value);
    return lines;
}

SCENARIO(one_trace_id_follows_an_order_through_every_service) {
    given_sku(shop, "kettle", 2, "{'pay_window': '2s'}");
    const struct order order = given_paid_order(shop, "ada", "kettle", 1);
    const struct order another = buyer_orders(shop, "bob", "kettle", 1);
    const char *trace_id = text_at(logged_by("order", "order_id", order.id), "0.trace_id");
    for (size_t i = 0; i < G_N_ELEMENTS(services); i++)
        logged_by(services[i], "trace_id", trace_id);
    EXPECT(strcmp(text_at(logged_by("order", "order_id", another.id), "0.trace_id"), trace_id) != 0);
}

static const char *password_in(const char *url) {
    g_autoptr(GUri) parts = g_uri_parse(url, G_URI_FLAGS_HAS_PASSWORD, NULL);
    EXPECT(parts && g_uri_get_password(parts));
    return text("%s", g_uri_get_password(parts));
}

SCENARIO(the_logs_hold_no_address_note_or_secret) {
    given_stock(shop, "kettle", 1);
    const char *body = "{'lines': [{'sku': '$kettle', 'quantity': %d}], 'note': 'Key under the mat',"
                       " 'shipping_address': {'name': 'Ada Byron', 'phone': '7700 900123', 'line1': 'Mill Lane'}}";
    struct call *call = ordering_with(shop, "ada", body, 1);
    const struct order order = placed(call);
    expect_status(ordering_with(shop, "ada", body, 2), 409);
    expect_status(ordering_with(shop, "ada", body, -1), 422);
    expect_status(with_token(text("%sA", call->token), again(call)), 401);
    buyer_pays(shop, order);
    expect_status(as_staff(shop, "PATCH /admin/v1/orders/%s {'shipping_address': {'line1': 'Quay Street'}}", order.id),
                  200);
    expect_promises_kept(shop);

    const char *const private[] = {
        "under the mat",
        "Byron",
        "7700 900123",
        "Mill Lane",
        "Quay Street",
        strrchr(call->token, '.'),
        shop_fact(shop, "jwt_secret"),
        shop_fact(shop, "admin_token"),
        shop_secret(shop, "sandbox_api_key"),
        shop_secret(shop, "sandbox_webhook"),
        password_in(shop_fact(shop, "postgres_url")),
        password_in(shop_fact(shop, "nats_url")),
    };
    g_auto(GStrv) lines = stack_log_lines(shop->stack);
    g_autofree char *logs = g_strjoinv("\n", lines);
    EXPECT(strstr(logs, order.id));
    for (size_t i = 0; i < G_N_ELEMENTS(private); i++)
        if (strstr(logs, private[i]))
            story_fails("a log holds \"%s\"", private[i]);
}

SCENARIO(every_service_serves_health_and_metrics_on_a_port_of_its_own) {
    for (size_t i = 0; i < G_N_ELEMENTS(services); i++) {
        EACH_ELEMENT (replica, replicas_of(services[i])) {
            expect_status(call_to(health_url(replica), "GET /healthz"), 200);
            expect_status(call_to(health_url(replica), "GET /readyz"), 200);
            EXPECT(strstr(finished(call_to(health_url(replica), "GET /metrics"))->reply->str, "# TYPE orderly_"));
        }
    }
    expect_status(as_visitor(shop, "GET /metrics"), 404);
    expect_status(call_to(shop_fact(shop, "callback_url"), "GET /metrics"), 404);
    expect_status(with_token(shop_fact(shop, "admin_token"), as_visitor(shop, "GET /admin/v1/orders")), 404);
}

SCENARIO(metrics_count_the_work_that_was_done) {
    given_sku(shop, "kettle", 3, "{'pay_window': '100ms'}");
    const int64_t fired = shop_metric(shop, "timeout", "orderly_timers_fired_total");
    const int64_t handled = shop_metric(shop, "inventory", "orderly_items_total");
    for (int i = 0; i < 3; i++)
        buyer_orders(shop, "ada", "kettle", 1);
    expect_stock(shop, "kettle", .available = 3);
    EXPECT(shop_metric(shop, "timeout", "orderly_timers_fired_total") >= fired + 3);
    EXPECT(shop_metric(shop, "inventory", "orderly_items_total") >= handled + 3);
}

SCENARIO(without_the_broker_services_are_alive_but_not_ready_and_buyers_are_told_to_retry) {
    given_stock(shop, "kettle", 1);
    process_freezes(shop, "nats");
    for (size_t i = 0; i < G_N_ELEMENTS(services); i++) {
        EACH_ELEMENT (replica, replicas_of(services[i])) {
            EVENTUALLY(finished(call_to(health_url(replica), "GET /readyz"))->status == 503, "%s stays ready",
                       services[i]);
            expect_status(call_to(health_url(replica), "GET /healthz"), 200);
        }
    }
    struct call *refused = with_header("Prefer: wait=1", ordering(shop, "ada", "kettle", 1));
    expect_problem(refused, 503, "unavailable");

    process_thaws(shop, "nats");
    shop_recovers(shop);
    expect_soon(refused, 201, "{}");
}
