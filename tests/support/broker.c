#include "tests/support/broker.h"

#include "proto/events.pb-c.h"

#include <nats/nats.h>

#define SENDER "scenario"
#define EVENTS_STREAM "orderly-orders"
#define CONSUMER "workers"

static struct {
    natsConnection *connection;
    jsCtx *jetstream;
    natsSubscription *receipts, *swallowed;
} broker;

static void expect_ok(natsStatus status) {
    if (status != NATS_OK)
        story_fails("NATS says: %s", natsStatus_GetText(status));
}

static natsMsg *next_message(natsSubscription *subscription) {
    natsMsg *message = NULL;
    return natsSubscription_NextMsg(&message, subscription, 0) == NATS_OK ? message : NULL;
}

static bytes payload_of(const natsMsg *message) {
    return BYTES(natsMsg_GetData(message), (size_t)natsMsg_GetDataLength(message));
}

static void disconnect(G_GNUC_UNUSED void *unused) {
    natsSubscription_Destroy(broker.receipts);
    natsSubscription_Destroy(broker.swallowed);
    jsCtx_Destroy(broker.jetstream);
    natsConnection_Destroy(broker.connection);
    nats_CloseAndWait(0);
}

static jsCtx *jetstream(struct shop *shop) {
    if (!broker.connection) {
        expect_ok(natsConnection_ConnectTo(&broker.connection, shop_fact(shop, "nats_url")));
        expect_ok(natsConnection_JetStream(&broker.jetstream, broker.connection, NULL));
        expect_ok(natsConnection_SubscribeSync(&broker.receipts, broker.connection, "orderly.notice." SENDER));
        arena_defer(story_arena, disconnect, &broker);
    }
    return broker.jetstream;
}

struct envelope_writer new_envelope(void) {
    return envelope_start(arena_string(story_arena), SENDER, clock_now());
}

void broker_carries(struct shop *shop, const char *queue, const GString *message) {
    expect_ok(js_Publish(NULL, jetstream(shop), text("orderly.queue.%s", queue), message->str, (int)message->len, NULL,
                         NULL));
}

static bool takes_receipt(const struct envelope_writer *envelope) {
    static LIST(bytes) unclaimed;
    for (natsMsg *message; (message = next_message(broker.receipts)); natsMsg_Destroy(message)) {
        const Notice *notice = PB_UNPACK(story_arena, Notice, payload_of(message));
        for (size_t i = 0; i < notice->n_receipts; i++)
            LIST_ADD(story_arena, unclaimed, notice->receipts[i]);
    }
    EACH (receipt, unclaimed) {
        if (bytes_equal(*receipt, ENVELOPE_ID(envelope->id))) {
            receipt->len = 0;
            return true;
        }
    }
    return false;
}

void expect_receipt(const struct envelope_writer *envelope) {
    EVENTUALLY(takes_receipt(envelope), "no receipt came");
}

const Answer *broker_answers(struct shop *shop, const char *address, const GString *message) {
    jetstream(shop);
    expect_ok(
        natsConnection_Publish(broker.connection, text("orderly.call.%s", address), message->str, (int)message->len));
    natsMsg *reply = NULL;
    EVENTUALLY((reply = next_message(broker.receipts)), "no answer came");
    const Notice *notice = PB_UNPACK(story_arena, Notice, payload_of(reply));
    natsMsg_Destroy(reply);
    EXPECT(notice && notice->n_answers == 1);
    return notice->answers[0];
}

int64_t broker_redeliveries(struct shop *shop, const char *queue) {
    jsConsumerInfo *info = NULL;
    expect_ok(js_GetConsumerInfo(&info, jetstream(shop), text("orderly-%s", queue), CONSUMER, NULL, NULL));
    const int64_t count = info->NumRedelivered;
    jsConsumerInfo_Destroy(info);
    return count;
}

void consumer_is_deleted(struct shop *shop, const char *queue) {
    expect_ok(js_DeleteConsumer(jetstream(shop), text("orderly-%s", queue), CONSUMER, NULL, NULL));
}

/* The real fault takes a race inside the server. A push consumer has the same effect, and can be had at will. */
void consumer_falls_mute(struct shop *shop, const char *queue) {
    const char *stream = text("orderly-%s", queue);
    jsConsumerConfig config;
    jsConsumerConfig_Init(&config);
    config.Durable = CONSUMER;
    config.AckPolicy = js_AckExplicit;
    config.DeliverSubject = SENDER ".swallowed";
    consumer_is_deleted(shop, queue);
    expect_ok(js_PurgeStream(broker.jetstream, stream, NULL, NULL));
    expect_ok(natsConnection_SubscribeSync(&broker.swallowed, broker.connection, config.DeliverSubject));
    expect_ok(js_AddConsumer(NULL, broker.jetstream, stream, &config, NULL, NULL));
}

void mute_consumer_takes_message(bool acknowledges) {
    natsMsg *message = NULL, *confirmation = NULL;
    EVENTUALLY((message = next_message(broker.swallowed)), "the consumer took nothing");
    if (acknowledges)
        expect_ok(natsConnection_RequestString(&confirmation, broker.connection, natsMsg_GetReply(message), "+ACK",
                                               MINUTES(1)));
    natsMsg_Destroy(confirmation);
    natsMsg_Destroy(message);
}

static void add_events(json_t *events, const natsMsg *message, const char *order_id) {
    const Orderly__Events__V1__EventBatch *batch =
        pb_unpack(story_arena, &orderly__events__v1__event_batch__descriptor, payload_of(message));
    EXPECT(batch);
    EACH_IN (event, batch, events)
        if (strcmp(text("%" PRIu64, event->order_id), order_id) == 0)
            json_array_append_new(events, json_pack("{ss ss ss sI ss}", "id", event->id, "type", event->type,
                                                    "order_id", order_id, "version", (json_int_t)event->version, "at",
                                                    time_format(event->at).text));
}

json_t *streamed_events(struct shop *shop, const char *order_id) {
    jsStreamInfo *info = NULL;
    json_t *events = json_spelled("[]");
    const natsStatus status = js_GetStreamInfo(&info, jetstream(shop), EVENTS_STREAM, NULL, NULL);
    if (status == NATS_NOT_FOUND) /* it is about to be made again */
        return events;
    expect_ok(status);
    const uint64_t first = MAX(info->State.FirstSeq, 1), last = info->State.LastSeq;
    jsStreamInfo_Destroy(info);
    for (uint64_t sequence = first; sequence <= last; sequence++) {
        natsMsg *message = NULL;
        expect_ok(js_GetMsg(&message, broker.jetstream, EVENTS_STREAM, sequence, NULL, NULL));
        expect_text(natsMsg_GetSubject(message), "orderly.events.orders");
        add_events(events, message, order_id);
        natsMsg_Destroy(message);
    }
    return events;
}

void broker_loses_its_disk(struct shop *shop) {
    const char *store = shop_fact(shop, "nats_store");
    EXPECT(g_str_has_prefix(store, shop->stack->dir));
    process_freezes(shop, "nats");
    EVENTUALLY(remove_tree(store), "could not remove %s", store);
    process_is_killed(shop, "nats");
}

void broker_loses_messages(struct shop *shop, const char *queue) {
    const char *folder = text("%s/jetstream/%s/streams/orderly-%s/msgs", shop_fact(shop, "nats_store"), "$G", queue);
    EXPECT(g_str_has_prefix(folder, shop->stack->dir) && g_file_test(folder, G_FILE_TEST_IS_DIR));
    EVENTUALLY(remove_tree(folder), "could not remove %s", folder);
    process_is_asked_to_stop(shop, "nats"); /* so that it writes the position down */
}
