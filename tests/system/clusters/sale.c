#include "tests/system/clusters/sale.h"

enum { PLENTY = 1000 };

struct sale *sale_begins(const char *sku) {
    struct sale *sale = ARENA_NEW(story_arena, struct sale, .sku = sku);
    given_stock(shop, sku, PLENTY);
    for (int i = 0; i < CROWD; i++) {
        sale->attempts[i] = buyer_starts_paying(shop, buyer_orders(shop, text("%s_payer%d", sku, i), sku, 1));
        burst_add(&sale->payments, at_the_provider(sale->attempts[i], "{'outcome': 'succeeded'}"));
        burst_add(&sale->orders, with_header("Prefer: wait=1", ordering(shop, text("%s_buyer%d", sku, i), sku, 1)));
    }
    for (int i = 0; i < CROWD / 2; i++) {
        started(sale->payments.at[i]);
        started(sale->orders.at[i]);
    }
    return sale;
}

static void expect_one_order(struct call *request) {
    const struct call *outcome = decided(shop, request);
    const char *id = outcome->status == 200 || outcome->status == 201 ? text_at(outcome->json, "id") : "*";
    expect_soon(with_header("Prefer: wait=30", again(request)), 201, "{'id': '%s'}", id);
    expect_soon(with_token(request->token, as_visitor(shop, "GET /v1/orders")), 200, "{'data': [{'id': '%s'}]}", id);
}

void sale_ends_well(struct sale *sale) {
    burst_start(&sale->orders);
    expect_replies(&sale->payments, CROWD, 200, NULL);
    shop_recovers(shop);
    for (int i = 0; i < CROWD; i++) {
        expect_order(shop, sale->attempts[i].order, "paid");
        expect_history(shop, sale->attempts[i].order, "reserving pending_payment paying paid");
    }
    EACH (request, sale->orders)
        expect_one_order(*request);
    expect_stock(shop, sale->sku, .available = PLENTY - 2 * CROWD, .reserved = CROWD, .sold = CROWD);
    expect_promises_kept(shop);
    shop_recovers(shop);
}
