/* Consumers that the broker reports as sound, but that hand out nothing. */
#include "common/domain/addresses.h"
#include "tests/support/broker.h"
#include "tests/support/scenario.h"

static struct call *given_order_in_a_mute_consumer(bool is_acknowledged) {
    given_stock(shop, "kettle", 1);
    process_freezes(shop, "inventory");
    consumer_falls_mute(shop, INVENTORY_QUEUE);
    struct call *placement = started(ordering(shop, "ada", "kettle", 1));
    mute_consumer_takes_message(is_acknowledged);
    process_thaws(shop, "inventory");
    return placement;
}

SCENARIO(a_consumer_that_was_mute_from_the_start_is_made_again) {
    struct call *placement = given_order_in_a_mute_consumer(false);
    expect_like(decided(shop, placement)->json, "{'status': 'pending_payment'}");
    expect_stock(shop, "kettle", .reserved = 1);
}

SCENARIO(a_consumer_that_falls_mute_later_makes_its_service_unready_until_it_is_deleted) {
    struct call *placement = given_order_in_a_mute_consumer(true);
    EACH_ELEMENT (replica, those_like(value_at(shop->stack->status, "processes"), "{'name': 'inventory'}"))
        EVENTUALLY(finished(call_to(health_url(replica), "GET /readyz"))->status == 503, "inventory stays ready");

    consumer_is_deleted(shop, INVENTORY_QUEUE);
    expect_like(decided(shop, placement)->json, "{'status': 'pending_payment'}");
}

SCENARIO(a_consumer_that_is_ahead_of_its_stream_is_made_again) {
    given_stock(shop, "kettle", 1);
    for (int i = 0; i < 200; i++) { /* more than the outbox could make up for by sending again */
        const struct envelope_writer envelope = new_envelope();
        broker_carries(shop, INVENTORY_QUEUE, envelope.packed);
        expect_receipt(&envelope);
    }
    broker_loses_messages(shop, INVENTORY_QUEUE);
    shop_recovers(shop);
    expect_like(decided(shop, started(ordering(shop, "ada", "kettle", 1)))->json, "{'status': 'pending_payment'}");
}
