/* The shop's endpoints, and P10. */
#include "tests/simulation/clients.h"

#define GIVEN_UP_AFTER DAYS(3)

static const char *const urls[] = {"https://shop.test/single", "https://shop.test/batched"};

void webhooks_begin(void) {
    for (size_t i = 0; i < G_N_ELEMENTS(urls); i++) {
        const struct client_request *request =
            staff_send("POST", "/webhooks", TEXT("{\"url\":\"%s\",\"batch\":%s}", urls[i], i ? "true" : "false"));
        run_for(SECONDS(1));
        REQUIRE(urls[i], request->status == 201, "it could not be made");
    }
}

/* The exception in docs/back-office.md. */
static bool may_overtake(const struct event_record *event, const struct event_record *earlier) {
    return !same(event->database, earlier->database) && event->committed_at - earlier->committed_at < SECONDS(2);
}

static void take_event(unsigned webhook, const json_t *shown) {
    struct event_record *event = event_record(TEXT_AT(shown, "id"));
    REQUIRE(TEXT_AT(shown, "id"), event && event->order_id, "P10: a webhook got an event that it did not ask for");
    for (const struct event_record *earlier = event->previous; earlier; earlier = earlier->previous)
        REQUIRE(ID_TEXT(event->order_id),
                earlier->delivered_to & webhook || may_overtake(event, earlier) ||
                    world.now - earlier->committed_at >= GIVEN_UP_AFTER - MINUTES(10),
                "P10: %s was delivered before %s", event->id, earlier->id);
    event->delivered_to |= webhook;
}

bool webhook_receives(const char *url, const char *body) {
    for (size_t i = 0; i < G_N_ELEMENTS(urls); i++) {
        if (!same(url, urls[i]))
            continue;
        json_auto_t *payload = json_loads(body, 0, NULL);
        for (size_t each = 0; each < (i ? json_array_size(payload) : 1); each++)
            take_event(1U << i, i ? json_array_get(payload, each) : payload);
        return true;
    }
    return false;
}

void staff_replay_failed_deliveries(void) {
    for (size_t id = 1; id <= G_N_ELEMENTS(urls); id++)
        staff_send("POST", TEXT("/webhooks/%zu/replay", id), "{}");
}

const struct event_record *find_undelivered_event(int64_t committed_before) {
    EACH (event, records.events)
        if ((*event)->order_id && (*event)->committed_at < committed_before &&
            (*event)->delivered_to != (1U << G_N_ELEMENTS(urls)) - 1)
            return *event;
    return NULL;
}
