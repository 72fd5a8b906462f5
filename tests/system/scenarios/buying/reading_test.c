#include "tests/support/scenario.h"

#define SHOP_PAGES "ORDERLY_ALLOWED_ORIGINS=https://shop.example:443,https://m.shop.example/"

SCENARIO(anyone_can_read_a_sku_but_not_its_ledger) {
    given_sku(shop, "kettle", 3, "{'title': 'Kettle', 'limit_per_buyer': 2, 'pay_window': '5m'}");
    given_stock(shop, "mug", 1);
    buyer_orders(shop, "ada", "kettle", 1);
    const json_t *sku = expect_soon(as_visitor(shop, "GET /v1/skus/$kettle"), 200,
                                    "{'sku': '$kettle', 'title': 'Kettle', 'price': 1000, 'currency': 'USD',"
                                    " 'available': 2, 'limit_per_buyer': 2, 'pay_window': '5m', 'paused': false}");
    EXPECT(!json_object_get(sku, "reserved") && !json_object_get(sku, "sold"));
    expect_soon(as_visitor(shop, "GET /v1/skus?sku=$kettle,$mug,$ghost"), 200, "{'data': [{}, {}]}");
    expect_problem(as_visitor(shop, "GET /v1/skus/$ghost"), 404, "not_found");
    expect_reply(as_visitor(shop, "GET /v1/providers"), 200, "{'data': [{'name': 'sandbox'}]}");
}

SCENARIO(a_buyer_pages_through_their_orders_newest_first_without_the_refused) {
    given_stock(shop, "kettle", 10);
    struct order orders[5];
    for (int i = 0; i < 5; i++) {
        orders[i] = buyer_orders(shop, "ada", "kettle", 1);
        expect_problem(ordering(shop, "ada", "kettle", 100), 409, "sold_out");
    }
    const json_t *page =
        expect_reply(as_buyer(shop, "ada", "GET /v1/orders?limit=3"), 200,
                     "{'data': [{'id': '%s'}, {'id': '%s'}, {'id': '%s'}]}", orders[4].id, orders[3].id, orders[2].id);
    buyer_orders(shop, "ada", "kettle", 1);
    expect_reply(as_buyer(shop, "ada", "GET /v1/orders?limit=3&cursor=%s", text_at(page, "next_cursor")), 200,
                 "{'data': [{'id': '%s'}, {'id': '%s'}], 'next_cursor': null}", orders[1].id, orders[0].id);
}

SCENARIO(an_unfit_limit_cursor_or_id_is_refused) {
    expect_invalid(as_buyer(shop, "ada", "GET /v1/orders?limit=101"), "limit");
    expect_invalid(as_buyer(shop, "ada", "GET /v1/orders?limit=0"), "limit");
    expect_invalid(as_buyer(shop, "ada", "GET /v1/orders?cursor=%%27"), "cursor");
    expect_invalid(as_visitor(shop, "GET /v1/skus?sku=kettle&sku=mug"), "sku");
    expect_problem(as_buyer(shop, "ada", "GET /v1/orders/1"), 404, "not_found");
    expect_problem(as_buyer(shop, "ada", "GET /v1/orders/99999999999999999999"), 404, "not_found");
}

SCENARIO(history_tells_each_change_and_tells_only_staff_who_made_it) {
    given_stock(shop, "kettle", 1);
    const struct order order = buyer_orders(shop, "ada", "kettle", 1);
    expect_reply(staff_posts(shop, order, "cancel {'reason': 'suspected fraud'}"), 200,
                 "{'status': 'cancelled', 'cancel_reason': 'operator'}");

    const json_t *history = whole_list(as_buyer(shop, "ada", "GET /v1/orders/%s/history?limit=1", order.id));
    expect_like(history, "[{'from': 'pending_payment', 'to': 'cancelled', 'source': '*', 'at': '*'},"
                         " {'from': 'reserving', 'to': 'pending_payment', 'source': '*', 'at': '*'},"
                         " {'from': null, 'to': 'reserving', 'source': '*', 'at': '*'}]");
    EXPECT(!json_object_get(value_at(history, "0"), "actor"));
    expect_reply(as_staff(shop, "GET /admin/v1/orders/%s/history", order.id), 200,
                 "{'data': [{'actor': '*', 'reason': 'suspected fraud'}, {}, {}]}");
}

static struct call *reading(struct order order) {
    return as_buyer(shop, order.buyer, "GET /v1/orders/%s", order.id);
}

static struct call *reading_unless(const char *etag, struct order order) {
    return with_header(text("If-None-Match: %s", etag), reading(order));
}

SCENARIO(an_unchanged_order_is_answered_304_after_the_wait) {
    given_stock(shop, "kettle", 1);
    const struct order order = buyer_orders(shop, "ada", "kettle", 1);
    const char *etag = header_of(reading(order), "ETag");
    expect_status(reading_unless(etag, order), 304);

    const int64_t asked_at = clock_monotonic();
    expect_status(with_header("Prefer: wait=1", reading_unless(etag, order)), 304);
    EXPECT(clock_monotonic() - asked_at >= 900);
}

SCENARIO(a_304_keeps_an_order_out_of_shared_caches) {
    given_stock(shop, "kettle", 1);
    const struct order order = buyer_orders(shop, "ada", "kettle", 1);
    struct call *unchanged = reading_unless(header_of(reading(order), "ETag"), order);
    expect_status(unchanged, 304);
    EXPECT(g_strcmp0(header_of(unchanged, "Cache-Control"), "private, no-cache") == 0);
}

SCENARIO(a_change_wakes_those_who_wait_on_every_gateway) {
    given_stock(shop, "kettle", 1);
    const struct attempt attempt = buyer_starts_paying(shop, buyer_orders(shop, "ada", "kettle", 1));
    for (unsigned gateway = 0; gateway < STACK_REPLICAS; gateway++) /* until the attempt has its pay_url */
        expect_soon(via_gateway(shop, gateway, reading(attempt.order)), 200, "{'version': 4}");
    const char *etag = header_of(reading(attempt.order), "ETag");
    struct burst tabs = {0};
    for (int i = 0; i < 4; i++)
        burst_add(&tabs, with_header("Prefer: wait=30", reading_unless(etag, attempt.order)));
    const int64_t wait_ends_at = clock_monotonic() + SECONDS(30);
    burst_start(&tabs);

    provider_charges(attempt);
    expect_replies(&tabs, 4, 200, "{'status': 'paid'}");
    EXPECT(clock_monotonic() < wait_ends_at);
    EXPECT(strcmp(header_of(tabs.at[0], "ETag"), etag) != 0);
}

static struct call *preflight_from(const char *origin) {
    struct call *call = with_header(text("Origin: %s", origin), as_visitor(shop, "OPTIONS /v1/orders"));
    with_header("Access-Control-Request-Headers: authorization, content-type, idempotency-key, prefer", call);
    return with_header("Access-Control-Request-Method: POST", call);
}

static void expect_listed(struct call *call, const char *header, const char *names) {
    const char *value = header_of(call, header);
    g_auto(GStrv) each = g_strsplit(names, " ", -1);
    for (char **name = each; *name; name++)
        if (!value || !strcasestr(value, *name))
            story_fails("%s lacks %s: %s", header, *name, value);
}

SCENARIO(no_origin_is_allowed_by_default) {
    EXPECT(!header_of(preflight_from("https://shop.example"), "Access-Control-Allow-Origin"));
}

SCENARIO(a_page_of_an_allowed_origin_can_order_and_read_the_answer, SHOP_PAGES) {
    given_stock(shop, "kettle", 1);
    struct call *preflight = preflight_from("https://m.shop.example");
    expect_status(preflight, 204);
    expect_text(header_of(preflight, "Access-Control-Allow-Origin"), "https://m.shop.example");
    expect_listed(preflight, "Access-Control-Allow-Headers", "Authorization Content-Type Idempotency-Key Prefer");

    struct call *order = with_header("Origin: https://shop.example", ordering(shop, "ada", "kettle", 1));
    expect_status(order, 201);
    expect_text(header_of(order, "Access-Control-Allow-Origin"), "https://shop.example");
    expect_listed(order, "Access-Control-Expose-Headers", "Location ETag Retry-After Date");
    expect_listed(order, "Vary", "Origin");
    expect_text(header_of(with_token(NULL, again(order)), "Access-Control-Allow-Origin"), "https://shop.example");
    EXPECT(!header_of(preflight_from("https://shop.example.test"), "Access-Control-Allow-Origin"));
}

SCENARIO(a_buyer_returns_only_to_an_allowed_origin, SHOP_PAGES) {
    given_stock(shop, "kettle", 1);
    const struct order order = buyer_orders(shop, "ada", "kettle", 1);
    const char *returning_to = "payments {'provider': 'sandbox', 'return_url': '%s'}";
    expect_invalid(buyer_posts(shop, order, returning_to, "https://shop.example.test/done"), "return_url");
    expect_invalid(buyer_posts(shop, order, returning_to, "https://shop.example@other.example/"), "return_url");
    expect_invalid(buyer_posts(shop, order, returning_to, "javascript:alert(1)"), "return_url");
    expect_order(shop, order, "pending_payment");
    expect_status(buyer_posts(shop, order, returning_to, "https://shop.example/done?cart=7"), 201);
}
