/* A sale with a waitlist: what buyers and staff do in it. waitlist.c checks it. */
#include "tests/simulation/clients.h"
#include "tests/simulation/waitlist.h"

enum { ENTRANTS = 30 };

static struct {
    int number;
    const char *name, *skus[2];
    int64_t starts_at, ends_at, limit, pace;
} drop;

static void put_sku(const char *sku, bool is_paused) {
    staff_send(
        "PUT", TEXT("/skus/%s", sku),
        TEXT("{\"title\":\"A shoe\",\"currency\":\"EUR\",\"price\":900,\"paused\":%s}", is_paused ? "true" : "false"));
}

static const char *number_or_null(int64_t number) {
    return number ? TEXT("%" PRId64, number) : "null";
}

static void put_sale(void) {
    staff_send("PUT", TEXT("/sales/%s", drop.name),
               TEXT("{\"title\":\"A drop\",\"skus\":[\"%s\",\"%s\"],\"starts_at\":\"%s\",\"ends_at\":\"%s\","
                    "\"limit_per_buyer\":%" PRId64 ",\"attempts_per_buyer\":4,"
                    "\"waitlist\":{\"offer_window\":\"3s\",\"offers_per_second\":%s}}",
                    drop.skus[0], drop.skus[1], time_format(drop.starts_at).text, time_format(drop.ends_at).text,
                    drop.limit, number_or_null(drop.pace)));
}

void drop_begin(void) {
    drop.name = TEXT("drop-%d", ++drop.number);
    drop.starts_at = world.now + SECONDS(between(3, 12));
    drop.ends_at = drop.starts_at + (chance(30) ? SECONDS(25) : DAYS(2));
    drop.limit = 3;
    drop.pace = chance(60) ? between(1, 3) : 0;
    for (size_t i = 0; i < G_N_ELEMENTS(drop.skus); i++)
        put_sku(drop.skus[i] = TEXT("sku-%s-size-%zu", drop.name, i), false);
    run_for(300);
    put_sale();
    for (size_t i = 0; i < G_N_ELEMENTS(drop.skus); i++)
        staff_adjust_stock(drop.skus[i], between(2, 8));
    run_for(300);
}

static struct client_request entry_request(const char *method, const char *buyer) {
    return (struct client_request){method, TEXT("/v1/sales/%s/entry", drop.name), token_of(buyer),
                                   .subject = (void *)buyer};
}

static action poll_entry;

static void on_entry(struct client_request *request) {
    const char *buyer = request->subject, *sku = TEXT_AT(request->json, "sku");
    if (request->status / 100 != 2)
        return;
    const struct entry_record *record = entry_record(sku, buyer);
    REQUIRE(buyer, record, "a buyer was told of an entry that is not stored");
    if (same(TEXT_AT(request->json, "status"), "offered")) {
        REQUIRE(sku, record->was_offered, "%s was told of an offer that was never made", buyer);
        if (chance(75))
            buyer_orders(buyer, sku, INT_AT(request->json, "quantity"));
    } else if (same(TEXT_AT(request->json, "status"), "waiting") && chance(85)) {
        after(between(500, SECONDS(3)), poll_entry, request->subject);
    }
}

static void poll_entry(void *buyer) {
    struct client_request request = entry_request("GET", buyer);
    request.on_response = on_entry;
    http_send(request);
}

static void staff_interfere(const char *buyer) {
    const int64_t drawn = between(0, 9);
    if (drawn < 4) {
        staff_adjust_stock(ONE_OF(drop.skus), between(0, 3) ? between(1, 4) : -1);
    } else if (drawn < 7) {
        put_sku(ONE_OF(drop.skus), chance(30));
    } else if (drawn < 8) {
        staff_send("DELETE", TEXT("/sales/%s/entries/%s", drop.name, buyer), NULL);
    } else {
        drop.limit = between(1, 4);
        drop.starts_at = chance(30) ? MIN(world.now + SECONDS(2), drop.ends_at - 1) : drop.starts_at;
        put_sale();
    }
}

void somebody_acts_in_the_drop(void) {
    const char *buyer = TEXT("buyer%" PRId64, between(1, ENTRANTS));
    const int64_t drawn = between(0, 99);
    struct client_request request = entry_request(drawn < 45 ? "PUT" : "DELETE", buyer);
    if (drawn < 45)
        request.body =
            TEXT("{\"sku\":\"%s\",\"quantity\":%" PRId64 "}", ONE_OF(drop.skus), chance(70) ? 1 : between(2, 3));
    request.on_response = on_entry;
    if (drawn < 50)
        http_send(request);
    else if (drawn < 60)
        poll_entry((void *)buyer);
    else if (drawn < 80)
        buyer_orders(buyer, ONE_OF(drop.skus), between(1, 2));
    else
        staff_interfere(buyer);
}
