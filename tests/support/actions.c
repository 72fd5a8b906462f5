#include "tests/support/actions.h"

#include "tests/support/sql.h"

static struct call *putting_sku(struct shop *shop, const char *sku, const char *fields) {
    json_t *body = json_spelled(text("{'title': 'A %s', 'price': 1000, 'currency': 'USD'}", sku));
    json_object_update(body, json_spelled(fields));
    const char *written = json_shown(body);
    return with_raw_body(written, strlen(written), as_staff(shop, "PUT /admin/v1/skus/$%s", sku));
}

void given_sku(struct shop *shop, const char *sku, int64_t units, const char *fields) {
    expect_status(putting_sku(shop, sku, fields), 201);
    if (units)
        staff_adjust_stock(shop, sku, units);
}

void given_stock(struct shop *shop, const char *sku, int64_t units) {
    given_sku(shop, sku, units, "{}");
}

void staff_edit_sku(struct shop *shop, const char *sku, const char *fields) {
    expect_status(putting_sku(shop, sku, fields), 200);
}

void staff_adjust_stock(struct shop *shop, const char *sku, int64_t delta) {
    expect_status(with_new_key(as_staff(shop, "POST /admin/v1/skus/$%s/stock {'delta': %" PRId64 "}", sku, delta)),
                  200);
}

void expect_counts(struct shop *shop, const char *sku, struct counts counts) {
    expect_soon(as_staff(shop, "GET /admin/v1/skus/$%s", sku), 200,
                "{'available': %" PRId64 ", 'reserved': %" PRId64 ", 'sold': %" PRId64 "}", counts.available,
                counts.reserved, counts.sold);
}

static struct call *waiting_for_outcome(struct call *call) {
    return with_header("Prefer: wait=30", call);
}

struct call *ordering_with(struct shop *shop, const char *buyer, const char *body_format, ...) {
    return waiting_for_outcome(with_new_key(as_buyer(shop, buyer, "POST /v1/orders %s", FORMATTED(body_format))));
}

struct call *ordering(struct shop *shop, const char *buyer, const char *sku, int64_t quantity) {
    return ordering_with(shop, buyer, "{'lines': [{'sku': '$%s', 'quantity': %" PRId64 "}]}", sku, quantity);
}

struct call *back_end_ordering(struct shop *shop, const char *body_format, ...) {
    return waiting_for_outcome(with_new_key(as_staff(shop, "POST /admin/v1/orders %s", FORMATTED(body_format))));
}

struct order order_from(const json_t *shown) {
    const char *buyer = text_at(shown, "buyer");
    return (struct order){text_at(shown, "id"), text("%.*s", (int)strcspn(buyer, "-"), buyer)};
}

struct order placed(struct call *call) {
    return order_from(expect_status(call, 201));
}

struct order buyer_orders(struct shop *shop, const char *buyer, const char *sku, int64_t quantity) {
    return placed(ordering(shop, buyer, sku, quantity));
}

struct call *decided(struct shop *shop, struct call *call) {
    if (finished(call)->status != 202)
        return call;
    struct call *poll = with_token(call->token, as_visitor(shop, "GET %s", header_of(call, "Location")));
    EVENTUALLY(finished(poll = again(poll))->status != 202 && poll->status != 503, "%s is never decided: %s",
               poll->path, poll->reply->str);
    return poll;
}

struct call *buyer_posts(struct shop *shop, struct order order, const char *format, ...) {
    return as_buyer(shop, order.buyer, "POST /v1/orders/%s/%s", order.id, FORMATTED(format));
}

struct call *staff_posts(struct shop *shop, struct order order, const char *format, ...) {
    return as_staff(shop, "POST /admin/v1/orders/%s/%s", order.id, FORMATTED(format));
}

void buyer_cancels(struct shop *shop, struct order order) {
    expect_reply(buyer_posts(shop, order, "cancel"), 200, "{'status': 'cancelled', 'cancel_reason': 'buyer'}");
}

void staff_ship(struct shop *shop, struct order order) {
    expect_reply(staff_posts(shop, order, "ship {'carrier': 'DHL', 'tracking_number': 'JD0001'}"), 200,
                 "{'status': 'shipped'}");
}

struct call *refunding(struct shop *shop, struct order order, const char *body_format, ...) {
    return with_new_key(staff_posts(shop, order, "refunds %s", FORMATTED(body_format)));
}

struct attempt buyer_starts_paying(struct shop *shop, struct order order) {
    const json_t *shown = expect_status(buyer_posts(shop, order, "payments {'provider': 'sandbox'}"), 201);
    return (struct attempt){text_at(shown, "id"), text_at(shown, "pay_url"), order};
}

struct call *at_the_provider(struct attempt attempt, const char *choice) {
    return call_to("", text("POST %s %s", attempt.pay_url, choice));
}

void provider_charges(struct attempt attempt) {
    expect_status(at_the_provider(attempt, "{'outcome': 'succeeded'}"), 200);
}

struct attempt buyer_pays(struct shop *shop, struct order order) {
    const struct attempt attempt = buyer_starts_paying(shop, order);
    provider_charges(attempt);
    expect_order(shop, order, "paid");
    return attempt;
}

struct order given_paid_order(struct shop *shop, const char *buyer, const char *sku, int64_t quantity) {
    return buyer_pays(shop, buyer_orders(shop, buyer, sku, quantity)).order;
}

void provider_has_faults(struct shop *shop, const char *faults) {
    expect_status(to_sandbox(shop, "PUT /faults %s", faults), 200);
}

void provider_recovers(struct shop *shop) {
    provider_has_faults(shop, "{}");
}

struct call *calling_back(struct shop *shop, const char *id, const char *body_format, ...) {
    struct call *call =
        call_to(shop_fact(shop, "callback_url"), text("POST /callbacks/sandbox %s", FORMATTED(body_format)));
    const char *timestamp = text("%" PRId64, clock_now() / SECONDS(1));
    gsize key_size;
    g_autofree guchar *key = g_base64_decode(shop_secret(shop, "sandbox_webhook") + strlen("whsec_"), &key_size);
    const char *signature = hmac_in_base64(key, key_size, text("%s.%s.%s", own(id), timestamp, call->body));
    with_header(text("webhook-id: %s", own(id)), call);
    with_header(text("webhook-timestamp: %s", timestamp), call);
    return with_header(text("webhook-signature: v1,%s", signature), call);
}

json_t *expect_order_like(struct shop *shop, struct order order, const char *pattern_format, ...) {
    return expect_soon(as_staff(shop, "GET /admin/v1/orders/%s", order.id), 200, "%s", FORMATTED(pattern_format));
}

json_t *expect_order(struct shop *shop, struct order order, const char *status) {
    return expect_order_like(shop, order, "{'status': '%s'}", status);
}

static const char *statuses_so_far(struct shop *shop, struct order order) {
    char *statuses = text("%s", "");
    EACH_ELEMENT(entry, whole_list(as_staff(shop, "GET /admin/v1/orders/%s/history", order.id)))
    statuses = text("%s %s", text_at(entry, "to"), statuses);
    return g_strchomp(statuses);
}

void expect_history(struct shop *shop, struct order order, const char *statuses) {
    const char *actual;
    EVENTUALLY(strcmp(actual = statuses_so_far(shop, order), statuses) == 0,
               "expected the history \"%s\"\n  got \"%s\"", statuses, actual);
}

static json_t *charges(struct shop *shop) {
    return value_at(expect_status(to_sandbox(shop, "GET /charges"), 200), "data");
}

static const char *money_moved(struct shop *shop, struct order order) {
    int64_t taken = 0, returned = 0;
    EACH_ELEMENT(charge, those_like(charges(shop), "{'order_id': '%s'}", order.id)) {
        taken += number_at(charge, "amount");
        returned += number_at(charge, "refunded");
    }
    return text("%" PRId64 " and %" PRId64, taken, returned);
}

void expect_money(struct shop *shop, struct order order, int64_t taken, int64_t returned) {
    const char *expected = text("%" PRId64 " and %" PRId64, taken, returned), *actual;
    EVENTUALLY(strcmp(actual = money_moved(shop, order), expected) == 0,
               "expected the provider to have taken and returned %s, not %s", expected, actual);
}

static json_t *open_exceptions(struct shop *shop, struct order order) {
    return those_like(whole_list(as_staff(shop, "GET /admin/v1/exceptions?status=open")), "{'order_id': '%s'}",
                      order.id);
}

json_t *expect_exception(struct shop *shop, struct order order) {
    json_t *open;
    EVENTUALLY(json_array_size(open = open_exceptions(shop, order)) == 1,
               "expected one entry for order %s in the operators' queue, not %s", order.id, json_shown(open));
    return json_array_get(open, 0);
}

void expect_no_orders(struct shop *shop, const char *buyer) {
    expect_reply(as_buyer(shop, buyer, "GET /v1/orders"), 200, "{'data': [], 'next_cursor': null}");
}

static const char *broken_promises(struct shop *shop) {
    const char *const lists[] = {
        json_shown(whole_list(as_staff(shop, "GET /admin/v1/orders?limit=100"))),
        json_shown(whole_list(as_staff(shop, "GET /admin/v1/exceptions?limit=100"))),
        json_shown(charges(shop)),
    };
    const char *broken = sql_with(order_database(shop, 0), sql_broken_promises.text, G_N_ELEMENTS(lists), lists);
    for (unsigned number = 0; !*broken && number < order_database_count(shop); number++)
        broken = sql_with(order_database(shop, number), sql_broken_order_promises.text, 1, lists);
    return broken;
}

void expect_promises_kept(struct shop *shop) {
    const char *broken;
    EVENTUALLY(*(broken = broken_promises(shop)) == '\0', "promises are broken:\n%s", broken);
}
