#include "common/domain/ids.h"
#include "common/http/jwt.h"
#include "tests/simulation/clients.h"
#include "tests/simulation/provider.h"
#include "tests/simulation/waitlist.h"

enum { BUYERS = 40, MAX_TRIES = 4 };

/* One click on "buy": all the requests under one idempotency key. */
struct purchase {
    const char *buyer, *key, *body;
    bool is_by_staff;
    const char *sku; /* of the drop, or NULL */
    int64_t units;
    int64_t quote_expires_at;
    int tries;
    uint64_t order_id; /* that it has been told of */
};

/* One POST, and the polls of its Location. */
struct placement {
    struct purchase *purchase;
    int64_t sent_at;
    const char *location;
    int64_t deadline; /* by the world's clock, and rather late than early */
    const char *refusal;
    uint64_t order_id;      /* that it has been told of */
    uint64_t made_order_id; /* that it made itself, once that is accepted */
};

static LIST(struct placement *) placements;

const char *token_of(const char *buyer) {
    struct error err;
    world.skew = -MINUTES(10); /* for gateways whose clocks are behind */
    const char *token = jwt_sign(&(struct jwt_key){JWT_SECRET, "", ""}, &world.arena, buyer, DAYS(100), NULL, &err);
    world.skew = 0;
    return token;
}

static const char *token_for(const struct purchase *purchase) {
    return purchase->is_by_staff ? STAFF_TOKEN : token_of(purchase->buyer);
}

static action place, poll_location;

static void take_order(struct placement *placement, uint64_t id) {
    struct purchase *purchase = placement->purchase;
    const struct order_record *record = order_record(id);
    REQUIRE(ID_TEXT(id), record && record->order->accepted_at, "P3: a buyer was told of an order that is not accepted");
    REQUIRE(record->id, !placement->refusal, "P3: the refusal %s became an order", placement->refusal);
    REQUIRE(record->id, !purchase->order_id || purchase->order_id == id, "P2: its key also gave order %" PRIu64,
            purchase->order_id);
    purchase->order_id = placement->order_id = id;
}

static void take_refusal(struct placement *placement, const struct client_request *request) {
    const struct purchase *purchase = placement->purchase;
    placement->refusal = TEXT("%s", TEXT_AT(request->json, "code"));
    if (purchase->sku && purchase->tries == 1)
        check_refusal_against_offer(purchase->sku, purchase->buyer, purchase->units, placement->sent_at,
                                    placement->refusal);
    REQUIRE(ID_TEXT(placement->order_id), !placement->order_id, "P3: the order became the refusal %s",
            placement->refusal);
    REQUIRE(ID_TEXT(placement->made_order_id), !placement->made_order_id, "P3: its request was refused as %s",
            placement->refusal);
}

static void on_outcome(struct client_request *request) {
    struct placement *placement = request->subject;
    const bool is_poll = same(request->method, "GET");
    if (request->status == 200 || request->status == 201) {
        take_order(placement, id_at(request->json, "id"));
    } else if (request->status == 202) {
        if (!is_poll)
            placement->deadline = world.now + PLACE_DEADLINE + SECONDS(1);
        placement->location = request->location;
        REQUIRE(request->path, request->sent_at < placement->deadline + SECONDS(15),
                "P3: there is no answer after the deadline");
        after(between(100, SECONDS(4)), poll_location, placement);
    } else if (request->status == 404 && is_poll) {
        REQUIRE(request->path, world.now > placement->sent_at + HOURS(1), "P3: the request was forgotten early");
    } else if (request->status >= 400 && request->status < 500) {
        take_refusal(placement, request);
        if (!is_poll && chance(10))
            after(between(0, SECONDS(2)), place, placement->purchase);
    } else if (request->status != 500) {
        after(between(100, SECONDS(3)), is_poll ? poll_location : place,
              is_poll ? (void *)placement : placement->purchase);
    }
}

static void poll_location(void *subject) {
    const struct placement *placement = subject;
    http_send((struct client_request){"GET", placement->location, token_for(placement->purchase),
                                      .on_response = on_outcome, .subject = subject});
}

/* P2: once a buyer has been told of the order, a repeat is not refused for what the shop has left. */
static void on_repeated(struct client_request *request) {
    const struct placement *placement = request->subject;
    REQUIRE(ID_TEXT(placement->purchase->order_id),
            request->status / 100 != 4 || same(TEXT_AT(request->json, "code"), "request_expired"),
            "P2: a repeat of its key was refused as %s", TEXT_AT(request->json, "code"));
    on_outcome(request);
}

static void place(void *subject) {
    struct purchase *purchase = subject;
    if (++purchase->tries > MAX_TRIES)
        return;
    LIST_ADD(&world.arena, placements, ARENA_NEW(&world.arena, struct placement, purchase, world.now));
    http_send((struct client_request){
        "POST", purchase->is_by_staff ? "/admin/v1/orders" : "/v1/orders", token_for(purchase),
        TEXT("Idempotency-Key: %s\r\n%s", purchase->key, chance(25) ? "Prefer: respond-async\r\n" : ""), purchase->body,
        purchase->order_id ? on_repeated : on_outcome, placements.at[placements.count - 1]});
}

static void sign_quote(struct purchase *purchase) {
    struct error err;
    const int64_t lifetime = SECONDS(chance(70) ? 600 : between(0, 3));
    purchase->quote_expires_at = world.now / 1000 * 1000 + lifetime;
    purchase->body = TEXT(
        "{\"quote\":\"%s\"}",
        jwt_sign_typed(&(struct jwt_key){QUOTE_SECRET, "", ""}, &world.arena, QUOTE_TYPE, purchase->buyer, lifetime,
                       json_pack("{ss so}", "jti", purchase->key, "order", json_loads(purchase->body, 0, NULL)), &err));
}

void buyer_places_an_order(void) {
    struct purchase *purchase =
        ARENA_NEW(&world.arena, struct purchase, .key = TEXT("key%" PRId64, next_request_number()));
    purchase->buyer = TEXT("buyer%" PRId64, between(1, chance(50) ? 5 : BUYERS));
    purchase->is_by_staff = chance(15);
    const bool is_quoted = !purchase->is_by_staff && chance(20), is_priced = is_quoted || purchase->is_by_staff;
    GString *body = g_string_assign(arena_string(&world.arena), "{\"lines\":[");
    for (int lines = chance(25) ? 2 : 1; lines > 0; lines--) {
        const char *sku = any_sku(),
                   *prices = is_priced && chance(30) ? ",\"unit_price\":777,\"discount\":10,\"tax\":31" : "";
        g_string_append_printf(body, "{\"sku\":\"%s\",\"quantity\":%" PRId64 "%s}%s", sku, between(1, 3), prices,
                               lines > 1 ? "," : "]");
    }
    if (is_priced)
        g_string_append_printf(body, ",\"discount\":%" PRId64 ",\"shipping_fee\":499,\"tax\":70,\"shipping_tax\":9",
                               between(0, 300));
    if (purchase->is_by_staff)
        g_string_append_printf(body, ",\"buyer\":\"%s\"", purchase->buyer);
    if (is_priced && records.orders.count && chance(10))
        g_string_append_printf(body, ",\"replaces\":\"%s\"", ANY_OF(records.orders)->id);
    if (!is_quoted && chance(3))
        g_string_append(body, ",\"expected_total\":1");
    purchase->body = g_string_append_c(body, '}')->str;
    if (is_quoted)
        sign_quote(purchase);
    place(purchase);
    if (chance(20)) /* a double click, or an impatient repeat */
        after(between(0, chance(50) ? 5 : SECONDS(3)), place, purchase);
}

void buyer_orders(const char *buyer, const char *sku, int64_t units) {
    place(ARENA_NEW(&world.arena, struct purchase, TEXT("%s", buyer), TEXT("key%" PRId64, next_request_number()),
                    TEXT("{\"lines\":[{\"sku\":\"%s\",\"quantity\":%" PRId64 "}]}", sku, units), .sku = TEXT("%s", sku),
                    .units = units));
}

void buyer_comes_back(void) {
    struct placement *placement = placements.count ? ANY_OF(placements) : NULL;
    if (placement && placement->location && chance(50))
        poll_location(placement);
    else if (placement)
        place(placement->purchase);
}

static void on_payment_started(struct client_request *request) {
    if (request->status == 201 && chance(85))
        after(between(50, chance(80) ? SECONDS(2) : SECONDS(25)), provider_take_money,
              TEXT("%s", TEXT_AT(request->json, "id")));
}

void buyer_acts_on(const struct order_record *record) {
    const Order *order = record->order;
    struct client_request request = {"POST", .token = token_of(order->buyer)};
    const char *verb = NULL;
    if ((IS_UNPAID(order) ? chance(85) : chance(10))) {
        verb = "payments";
        request.body = chance(75) ? "{\"provider\":\"first\"}" : "{\"provider\":\"second\"}";
        request.on_response = on_payment_started;
    } else if (IS_UNPAID(order) || chance(10)) {
        verb = "cancel";
    } else {
        verb = IS(order, SHIPPED) && chance(60) ? "complete" : "refund-requests";
        if (same(verb, "refund-requests") && chance(50))
            request.body = TEXT("{%s\"reason\":\"too many\"}", some_units(order, true));
    }
    request.path = TEXT("/v1/orders/%s/%s", record->id, verb);
    http_send(request);
}

static const struct client_request *request_that_placed(const Order *order) {
    uint64_t number = 0;
    memcpy(&number, order->trace.data + sizeof number, sizeof number);
    return request_numbered((int64_t)GUINT64_FROM_BE(number));
}

static const char *address_of_order(const Order *order) {
    return order && order->shipping_address ? order->shipping_address->name : "";
}

void check_order_against_requests(const struct order_record *record, const Order *before) {
    const Order *order = record->order;
    if (!same(address_of_order(before), address_of_order(order)))
        check_write_is_in_time(record->id, g_ascii_strtoll(address_of_order(order), NULL, 10));
    if (!order->accepted_at || before->accepted_at)
        return;
    const struct client_request *request = request_that_placed(order);
    struct placement *placement = request->subject;
    placement->made_order_id = order->id;
    REQUIRE_OF(order, !placement->refusal, "P3: request %" PRId64 " was refused as %s, and became an order",
               request->number, placement->refusal);
    REQUIRE_OF(order, !request->answered_at || world.now <= request->answered_at + PLACE_DEADLINE + SECONDS(3),
               "P3: it was accepted after its deadline");
    REQUIRE_OF(order,
               !placement->purchase->quote_expires_at || order->accepted_at < placement->purchase->quote_expires_at,
               "it was accepted after its quote had expired");
    REQUIRE_OF(order, !strstr(placement->purchase->body, "expected_total") || order->total == 1,
               "the total is not the expected one");
}
