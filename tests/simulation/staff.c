/* Each write carries the number of its request: as a price, a reason or a name. That shows which one took effect. */
#include "common/domain/money.h"
#include "tests/simulation/clients.h"
#include "tests/simulation/provider.h"

/* The longest that the docs let a write take effect after its failure was answered. */
#define WRITE_DEADLINE SECONDS(5)
enum { LOWEST_PRICE = 1000, NEW_SKUS = 6 };

/* A SKU whose name ends in -each has its rules from the start. */
static const struct {
    const char *sku, *rules;
    int stock, percent_of_orders;
} catalog[] = {
    {"sku-plenty", ",\"seller\":\"acme\"", 100000, 40},
    {"sku-scarce", "", 12, 15},
    {"sku-three-each", ",\"limit_per_buyer\":3", 200, 10},
    {"sku-one-unpaid-each", ",\"one_unpaid_order\":true,\"pay_window\":\"5s\"", 200, 10},
    {"sku-free", "", 1000, 5},
    {"sku-limited-later", ",\"limit_per_buyer\":6", 1000, 10},
};

static struct client_request staff_request(const char *method, const char *path, const char *body) {
    return (struct client_request){method, TEXT("/admin/v1%s", path), STAFF_TOKEN,
                                   TEXT("Idempotency-Key: key%" PRId64 "\r\n", next_request_number()), body};
}

struct client_request *staff_send(const char *method, const char *path, const char *body) {
    return http_send(staff_request(method, path, body));
}

const char *any_sku(void) {
    int64_t drawn = between(0, 99);
    for (size_t i = 0; i < G_N_ELEMENTS(catalog); i++)
        if ((drawn -= catalog[i].percent_of_orders) < 0)
            return catalog[i].sku;
    return TEXT("sku-new-%" PRId64, between(1, NEW_SKUS));
}

static struct client_request put_request(const char *sku) {
    const char *rules = "";
    for (size_t i = 0; i < G_N_ELEMENTS(catalog); i++)
        rules = same(catalog[i].sku, sku) ? catalog[i].rules : rules;
    if (same(sku, "sku-limited-later") && (!sku_record(sku) || chance(50)))
        rules = "";
    const int64_t price = same(sku, "sku-free") ? 0 : LOWEST_PRICE + next_request_number();
    return staff_request("PUT", TEXT("/skus/%s", sku),
                         TEXT("{\"title\":\"A thing\",\"currency\":\"EUR\",\"price\":%" PRId64 "%s}", price, rules));
}

void staff_adjust_stock(const char *sku, int64_t delta) {
    staff_send("POST", TEXT("/skus/%s/stock", sku),
               TEXT("{\"delta\":%" PRId64 ",\"reason\":\"%" PRId64 "\"}", delta, next_request_number()));
}

void staff_stock_the_shop(void) {
    for (size_t i = 0; i < G_N_ELEMENTS(catalog); i++)
        http_send(put_request(catalog[i].sku));
    run_for(SECONDS(1));
    for (size_t i = 0; i < G_N_ELEMENTS(catalog); i++)
        staff_adjust_stock(catalog[i].sku, catalog[i].stock);
    run_for(SECONDS(1));
    for (size_t i = 0; i < G_N_ELEMENTS(catalog); i++)
        REQUIRE(catalog[i].sku, sku_record(catalog[i].sku) && sku_record(catalog[i].sku)->available,
                "it could not be stocked");
}

/* A PUT with If-Match must replace the very terms that were read. */
static void edit_what_was_read(struct client_request *read) {
    if (read->status != 200)
        return;
    struct client_request put = put_request(read->subject);
    put.headers = TEXT("If-Match: %s\r\n", read->etag);
    put.subject = ARENA_NEW(&world.arena, int64_t, INT_AT(read->json, "price"));
    http_send(put);
}

static void read_and_edit(const char *sku) {
    struct client_request read = staff_request("GET", TEXT("/skus/%s", sku), NULL);
    read.on_response = edit_what_was_read;
    read.subject = (void *)sku;
    http_send(read);
}

/* The shelf has a few more or fewer than the books say. */
static void count_stock(const struct sku_record *sku) {
    const int64_t on_hand = sku->available + sku->reserved + sku->sold - sku->gone - sku->shortfall + between(-3, 4);
    staff_send("PUT", TEXT("/skus/%s/stock", sku->sku),
               TEXT("{\"on_hand\":%" PRId64 ",\"reason\":\"%" PRId64 "\"}", MAX(on_hand, 0), next_request_number()));
}

void staff_change_a_sku(void) {
    if (chance(10))
        count_stock(chance(60) ? sku_record("sku-scarce") : ANY_OF(records.skus));
    else if (chance(35))
        staff_adjust_stock(chance(60) ? "sku-scarce" : any_sku(), between(0, 3) ? between(1, 4) : -1);
    else if (chance(40))
        read_and_edit(any_sku());
    else
        http_send(put_request(any_sku()));
}

void check_write_is_in_time(const char *subject, int64_t request_number) {
    const struct client_request *request = request_numbered(request_number);
    REQUIRE(subject, !request || !request->answered_at || world.now <= request->answered_at + WRITE_DEADLINE,
            "request %" PRId64 " took effect %" PRId64 " ms after it was answered with %u", request_number,
            world.now - request->answered_at, request->status);
}

void check_price_change(const struct sku_record *sku, int64_t old_price, int64_t new_price) {
    check_write_is_in_time(sku->sku, new_price - LOWEST_PRICE);
    const struct client_request *put = request_numbered(new_price - LOWEST_PRICE);
    const int64_t *price_read = put ? put->subject : NULL;
    REQUIRE(sku->sku, !price_read || *price_read == old_price, "request %" PRId64 " overwrote what it had not read",
            put->number);
}

static void act(const struct order_record *record, const char *verb, const char *body) {
    staff_send("POST", TEXT("/orders/%s/%s", record->id, verb), body);
}

const char *some_units(const Order *order, bool may_state_origin) {
    static const char *const origins[] = {"", ",\"returned\":true", ",\"returned\":false"};
    const Line *line = order->lines[between(0, (int64_t)order->n_lines - 1)];
    const char *origin = may_state_origin ? ONE_OF(origins) : "";
    return TEXT("\"lines\":[{\"sku\":\"%s\",\"quantity\":%" PRId64 "%s}],", line->sku, between(1, line->quantity),
                origin);
}

static void ship(const struct order_record *record, const char *units) {
    act(record, "ship",
        TEXT("{%s\"carrier\":\"post\",\"tracking_number\":\"%" PRId64 "\"}", units, next_request_number()));
}

static void repeat(void *subject) {
    http_send(*(const struct client_request *)subject);
}

static void refund(const struct order_record *record) {
    const char *what = chance(30)   ? ""
                       : chance(75) ? some_units(record->order, true)
                       : chance(50) ? "\"amount\":150,"
                                    : "\"shipping\":true,";
    const struct client_request request =
        staff_request("POST", TEXT("/orders/%s/refunds", record->id),
                      TEXT("{%s\"restock\":%s,\"reason\":\"asked\"}", what, chance(50) ? "true" : "false"));
    http_send(request);
    if (chance(30))
        after(between(0, SECONDS(3)), repeat, arena_copy(&world.arena, &request, sizeof request));
}

static LIST(uint64_t) with_abandoned_refunds;

bool staff_have_abandoned_a_refund(uint64_t order_id) {
    EACH (id, with_abandoned_refunds)
        if (*id == order_id)
            return true;
    return false;
}

static bool is_paid_by_hand(const Order *order) {
    EACH_IN (payment, order, payments)
        if (payment->pays_order && same(payment->provider, BY_HAND))
            return true;
    return false;
}

/* They confirm only what no provider can pay as well. */
static void instruct_refund(const struct order_record *record) {
    const Refund *refund = record->order->refunds[between(0, (int64_t)record->order->n_refunds - 1)];
    const bool abandons = refund->status == REFUND__STATUS__PENDING && chance(70);
    if (abandons)
        LIST_ADD(&world.arena, with_abandoned_refunds, record->order->id);
    act(record,
        TEXT("refunds/%s/%s", refund->id,
             abandons                                               ? "abandon"
             : !refund->automatic && is_paid_by_hand(record->order) ? "confirm"
                                                                    : "retry"),
        "{}");
}

static void act_on_money(const struct order_record *record) {
    const Order *order = record->order;
    if (order->n_refunds && chance(70))
        instruct_refund(record);
    else if (!order->paid_at && chance(50))
        act(record, "extend", TEXT("{\"expires_at\":\"%s\"}", time_format(order->expires_at + SECONDS(5)).text));
    else if (!order->paid_at)
        act(record, "payments",
            TEXT("{\"provider\":\"by-hand\",\"amount\":%" PRId64 ",\"reference\":\"transfer\"}", order->total));
    else if (order->n_payments && order->payments[0]->pays_order && !is_paid_by_hand(order))
        provider_acts_on(order->payments[0]->id, order->payments[0]->reference);
}

void staff_act_on(const struct order_record *record) {
    const Order *order = record->order;
    const char *because = "{\"reason\":\"stuck\"}";
    if (chance(25))
        act_on_money(record);
    else if (chance(15))
        staff_send("PATCH", TEXT("/orders/%s", record->id),
                   TEXT("{\"shipping_address\":{\"name\":\"%" PRId64 "\"}}", next_request_number()));
    else if (chance(10))
        act(record, chance(50) ? "recheck" : "redrive", because);
    else if (!order->paid_at && chance(30))
        act(record, "cancel", chance(60) ? "{\"reason\":\"stuck\",\"force\":true}" : because);
    else if (!order->paid_at)
        act(record, "redrive", because);
    else if (order->refund_request && chance(60))
        act(record, "refund-requests/deny", because);
    else if (order->n_refunds && chance(30))
        act(record, "restocks", TEXT("{%s\"reason\":\"arrived\"}", some_units(order, false)));
    else if (chance(40))
        refund(record);
    else if (chance(20))
        act(record, "prepare", NULL);
    else
        ship(record, chance(40) ? some_units(order, false) : "");
}

/* The shipping fee stays paid, so the order completes without a parcel. Chance alone seldom gets there. */
static bool finds_shelf_empty(struct order_record *record) {
    const Order *order = record->order;
    if (record->was_out_of_stock || !order->shipping_fee || order->n_lines > 1 || order->n_shipments ||
        order->n_refunds)
        return false;
    record->was_out_of_stock = true;
    act(record, "prepare", "{}");
    act(record, "refunds",
        TEXT("{\"lines\":[{\"sku\":\"%s\",\"quantity\":%" PRId64 "}],\"reason\":\"none left\"}", order->lines[0]->sku,
             order->lines[0]->quantity));
    return true;
}

void staff_finish_orders(void) {
    EACH (record, records.orders) {
        const Order *order = (*record)->order;
        EACH_IN (refund, order, refunds)
            if (refund->status == REFUND__STATUS__PENDING && !refund->automatic && is_paid_by_hand(order))
                act(*record, TEXT("refunds/%s/confirm", refund->id), "{}");
        if ((*record)->order->refund_request)
            act(*record, "refund-requests/deny", "{}");
        else if ((*record)->order->refund_owed)
            act(*record, "refunds",
                TEXT("{\"amount\":%" PRId64 ",\"reason\":\"again\"}", (*record)->order->refund_owed));
        else if ((*record)->order->paid_at && !IS((*record)->order, REFUNDED) && !finds_shelf_empty(*record))
            ship(*record, "\"force\":true,");
    }
}
