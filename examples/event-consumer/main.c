/* Writes a pick list for each paid order, from Orderly's event stream. docs/events.md explains the stream.
 * It exits on any failure: run it under a supervisor, and it goes on from the first message not yet acknowledged. */
#include "proto/events.pb-c.h"

#include <inttypes.h>
#include <limits.h>
#include <nats/nats.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STREAM "orderly-orders"
#define SUBJECT "orderly.events.orders"
#define CONSUMER "pick-lists" /* the broker remembers this name's place in the stream */

enum { FETCH_WAIT_MS = 1000 };

static volatile sig_atomic_t is_stopping;

static void on_signal(int number) {
    is_stopping = number;
}

/* The file is named after the order, so an event that comes twice still makes one list. */
static bool write_pick_list(const char *folder, const Orderly__Events__V1__Event *event) {
    char path[PATH_MAX];
    const int length = snprintf(path, sizeof path, "%s/%" PRIu64 ".txt", folder, event->order_id);
    FILE *file = length < PATH_MAX ? fopen(path, "w") : NULL;
    bool is_written = file;
    for (size_t i = 0; is_written && i < event->n_lines; i++)
        is_written = fprintf(file, "%" PRId64 " x %s\n", event->lines[i]->quantity, event->lines[i]->sku) > 0;
    if (file && fclose(file) != 0)
        is_written = false;
    if (!is_written)
        perror(path);
    return is_written;
}

static bool handle(const char *folder, const natsMsg *message) {
    Orderly__Events__V1__EventBatch *batch = orderly__events__v1__event_batch__unpack(
        NULL, (size_t)natsMsg_GetDataLength(message), (const uint8_t *)natsMsg_GetData(message));
    if (!batch) {
        (void)fputs("A message of " SUBJECT " is not an EventBatch.\n", stderr);
        return false;
    }
    bool is_handled = true;
    for (size_t i = 0; is_handled && i < batch->n_events; i++)
        if (strcmp(batch->events[i]->type, "order.paid") == 0)
            is_handled = write_pick_list(folder, batch->events[i]);
    orderly__events__v1__event_batch__free_unpacked(batch, NULL);
    return is_handled;
}

static bool succeeded(natsStatus status, const char *what) {
    if (status != NATS_OK)
        (void)fprintf(stderr, "Could not %s: %s.\n", what, natsStatus_GetText(status));
    return status == NATS_OK;
}

/* If the broker has lost its disk, the consumer is gone too, and a fetch would only ever time out. */
static bool consumer_exists(jsCtx *jetstream) {
    jsConsumerInfo *info = NULL;
    const natsStatus status = js_GetConsumerInfo(&info, jetstream, STREAM, CONSUMER, NULL, NULL);
    jsConsumerInfo_Destroy(info);
    return succeeded(status, "find the consumer");
}

static bool consume_one(jsCtx *jetstream, natsSubscription *subscription, const char *folder) {
    natsMsgList fetched = {0};
    const natsStatus status = natsSubscription_Fetch(&fetched, subscription, 1, FETCH_WAIT_MS, NULL);
    if (status == NATS_TIMEOUT)
        return consumer_exists(jetstream);
    const bool is_done = succeeded(status, "fetch events") && handle(folder, fetched.Msgs[0]) &&
                         succeeded(natsMsg_AckSync(fetched.Msgs[0], NULL, NULL), "acknowledge events");
    natsMsgList_Destroy(&fetched);
    return is_done;
}

int main(int argc, char **argv) {
    const char *url = getenv("ORDERLY_NATS_URL");
    if (argc != 2 || !url) {
        (void)fputs("Usage: ORDERLY_NATS_URL=nats://... example-event-consumer FOLDER\n", stderr);
        return 2;
    }
    (void)signal(SIGINT, on_signal);
    (void)signal(SIGTERM, on_signal);

    jsSubOptions options;
    jsSubOptions_Init(&options);
    options.Config.MaxAckPending = 1; /* keeps the stream's order, also when a message is delivered again */
    natsConnection *connection = NULL;
    jsCtx *jetstream = NULL;
    natsSubscription *subscription = NULL;
    bool is_well =
        succeeded(natsConnection_ConnectTo(&connection, url), "connect to ORDERLY_NATS_URL") &&
        succeeded(natsConnection_JetStream(&jetstream, connection, NULL), "use JetStream") &&
        succeeded(js_PullSubscribe(&subscription, jetstream, SUBJECT, CONSUMER, NULL, &options, NULL), "subscribe");
    while (is_well && !is_stopping)
        is_well = consume_one(jetstream, subscription, argv[1]);

    natsSubscription_Destroy(subscription); /* not Unsubscribe, which would delete the consumer */
    jsCtx_Destroy(jetstream);
    natsConnection_Destroy(connection);
    nats_Close();
    return is_well ? EXIT_SUCCESS : EXIT_FAILURE;
}
