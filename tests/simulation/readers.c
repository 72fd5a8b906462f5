/* Reads, and how stale they may be. */
#include "tests/simulation/clients.h"

/* As docs/architecture.md states them. */
#define STALE_FOR SECONDS(2)
#define STALE_IF_UNHEARD_FOR MINUTES(1)
#define EVENTS_KEPT_FOR DAYS(7)

static action read_feed;
static const char *cursor = "";

/* `missed` is the first version that the response lacks. */
static void check_staleness(const char *subject, const struct client_request *request, const struct version *missed) {
    const int64_t age = request->sent_at - missed->at;
    const bool was_heard = missed->heard_by & 1U << request->replica->slot;
    REQUIRE(subject, age <= (was_heard ? STALE_FOR : STALE_IF_UNHEARD_FOR + STALE_FOR),
            "%s answered request %" PRId64 " without version %" PRId64 ", which was %" PRId64 " ms old",
            request->replica->name, request->number, missed->number, age);
}

static void on_order_read(struct client_request *request) {
    const struct order_record *record = request->subject;
    REQUIRE(record->id, request->status != 404, "its buyer cannot find it");
    EACH (version, record->versions) {
        if (request->status == 200 && version->number > INT_AT(request->json, "version")) {
            check_staleness(record->id, request, version);
            return;
        }
    }
}

/* Only a page that stays open meets a cached order again, after a change that the gateway may have missed. */
static void refresh_order_page(void *subject) {
    const struct order_record *record = subject;
    http_send((struct client_request){"GET", TEXT("/v1/orders/%s", record->id), token_of(record->order->buyer),
                                      .on_response = on_order_read, .subject = subject});
    if (chance(85))
        after(between(200, SECONDS(2)), refresh_order_page, subject);
}

void buyer_reads(const struct order_record *record) {
    if (record->order->accepted_at)
        refresh_order_page((void *)record);
}

/* `shown` is NULL if the SKU was said not to exist. */
static void check_sku_read(const struct sku_record *sku, const struct client_request *request, const json_t *shown) {
    size_t missed = sku->versions.count;
    while (missed > 0 && !(shown && sku->versions.at[missed - 1].price == INT_AT(shown, "price") &&
                           sku->versions.at[missed - 1].available == INT_AT(shown, "available")))
        missed--;
    REQUIRE(sku->sku, !shown || missed > 0, "request %" PRId64 " was shown what was never committed", request->number);
    if (missed < sku->versions.count)
        check_staleness(sku->sku, request, &sku->versions.at[missed]);
}

static void on_sku_read(struct client_request *request) {
    const struct sku_record *sku = sku_record(request->subject);
    if (sku && (request->status == 200 || request->status == 404))
        check_sku_read(sku, request, request->status == 200 ? request->json : NULL);
}

static void on_list_read(struct client_request *request) {
    const json_t *list = json_object_get(request->json, "data");
    EACH (sku, records.skus) {
        const json_t *shown = NULL;
        for (size_t i = 0; i < json_array_size(list); i++)
            shown = same(TEXT_AT(json_array_get(list, i), "sku"), (*sku)->sku) ? json_array_get(list, i) : shown;
        if (request->status == 200)
            check_sku_read(*sku, request, shown);
    }
}

void visitor_reads_skus(void) {
    const char *sku = any_sku();
    if (chance(25))
        http_send((struct client_request){"GET", "/v1/skus", .on_response = on_list_read});
    else
        http_send((struct client_request){"GET", TEXT("/v1/skus/%s", sku), .on_response = on_sku_read,
                                          .subject = (void *)sku});
}

static const char *order_of_event(const char *id) {
    return TEXT("%.*s", (int)strcspn(id, "."), id);
}

static void on_feed_read(struct client_request *request) {
    const json_t *page = json_object_get(request->json, "data");
    REQUIRE("/events", request->status / 100 != 4, "the feed refuses a cursor that has missed nothing");
    for (size_t i = 0; i < json_array_size(page); i++) {
        const char *id = TEXT_AT(json_array_get(page, i), "id");
        REQUIRE(order_of_event(id), event_record(id) && !event_record(id)->is_read, "the feed repeats or invents %s",
                id);
        event_record(id)->is_read = true;
    }
    EACH (event, records.events)
        REQUIRE(order_of_event((*event)->id),
                request->status != 200 || json_array_size(page) || (*event)->is_read ||
                    (*event)->committed_at >= request->sent_at,
                "the feed says \"caught up\" without %s", (*event)->id);
    if (request->status == 200)
        cursor = TEXT("%s", TEXT_AT(request->json, "next_cursor"));
    after(json_array_size(page) ? 10 : between(200, SECONDS(2)), read_feed, NULL);
}

static void read_feed(G_GNUC_UNUSED void *subject) {
    staff_send("GET", TEXT("/events?limit=100&after=%s", cursor), NULL)->on_response = on_feed_read;
}

void feed_reader_begin(void) {
    read_feed(NULL);
}
