#include "tools/development/sandbox/callback_sender.h"

#include "common/base/clock.h"
#include "common/base/random.h"
#include "common/base/stop.h"
#include "common/http/client.h"
#include "common/telemetry/log.h"
#include "common/telemetry/metrics.h"
#include "tools/development/sandbox/request.h"
#include "tools/development/sandbox/sql.h"

enum {
    MAX_IN_FLIGHT = 128,
    LOOK_EVERY_MS = 20,
    TIMEOUT_MS = 15000,
    FIRST_RETRY_MS = 100,
    LONGEST_RETRY_MS = 2000,
    MAX_TRIES = 2000,
};

METRIC(delivered, INFRASTRUCTURE, "orderly_sandbox_callbacks_total", "Callbacks that were acknowledged.");
METRIC(undelivered, INFRASTRUCTURE, "orderly_sandbox_callback_failures_total",
       "Tries to deliver a callback that failed.");

struct callback_sender {
    struct database *database;
    const char *url;
    const struct webhook_keys *keys;
    struct http_client *client;
    GHashTable *in_flight; /* a set of struct delivery */
    GThread *thread;
};

struct delivery {
    struct arena arena;
    json_int_t id, failures;
};

static void delivery_free(void *delivery) {
    arena_drop(&((struct delivery *)delivery)->arena);
    g_free(delivery);
}

static void send_delivery(struct callback_sender *sender, const json_t *row) {
    struct delivery *delivery = g_new(struct delivery, 1);
    *delivery = (struct delivery){.id = int_at(row, "id"), .failures = int_at(row, "failures")};
    struct arena *arena = &delivery->arena;
    const char *body = arena_text(arena, text_at(row, "body"));
    const struct webhook webhook =
        webhook_sign(arena, sender->keys, text_at(row, "webhook_id"), BYTES(body, strlen(body)), clock_now());
    const struct http_call call = {"POST", sender->url, .content_type = "application/json", .body = body,
                                   .headers = {arena_printf(arena, "webhook-id: %s", webhook.id),
                                               arena_printf(arena, "webhook-timestamp: %s", webhook.timestamp),
                                               arena_printf(arena, "webhook-signature: %s", webhook.signature)}};
    http_client_send(sender->client, arena, &call, delivery);
    g_hash_table_add(sender->in_flight, delivery);
}

static void record_delivery(struct callback_sender *sender, struct delivery *delivery, const struct http_reply *reply) {
    const bool is_acknowledged = reply->status / 100 == 2;
    metric_add(is_acknowledged ? &delivered : &undelivered, 0, 1);
    if (!is_acknowledged && delivery->failures == 0)
        log_warning("will send a callback again", LOG_INT("status", reply->status),
                    LOG_TEXT("error", reply->failure ? reply->failure : "not acknowledged"));
    const json_int_t retry_at = clock_now() + backoff(FIRST_RETRY_MS, LONGEST_RETRY_MS, delivery->failures);
    if (is_acknowledged || delivery->failures + 1 >= MAX_TRIES)
        database_rows(sender->database, &sql_end_delivery, "{sI}", "id", delivery->id);
    else
        database_rows(sender->database, &sql_postpone_delivery, "{sI sI}", "id", delivery->id, "due_at", retry_at);
    g_hash_table_remove(sender->in_flight, delivery);
}

static bool take_turn(struct callback_sender *sender, struct error *err) {
    SCOPED(arena) arena = {0};
    struct http_reply reply;
    http_client_wait(sender->client, NULL, LOOK_EVERY_MS);
    http_client_run(sender->client);
    database_begin(sender->database, &arena);
    for (struct delivery *ended; (ended = http_client_collect(sender->client, &reply));)
        record_delivery(sender, ended, &reply);
    const json_t *due = database_rows(sender->database, &sql_take_deliveries, "{sI si}", "now", (json_int_t)clock_now(),
                                      "room", MAX_IN_FLIGHT - (int)g_hash_table_size(sender->in_flight));
    if (!database_commit(sender->database, err))
        return error_wrap(err, "could not record callbacks");
    for (size_t i = 0; i < json_array_size(due); i++)
        send_delivery(sender, json_array_get(due, i));
    return true;
}

static void *run(void *sender) {
    struct error err;
    while (!stop_is_requested())
        if (!take_turn(sender, &err))
            stop_with_error(&err);
    return NULL;
}

struct callback_sender *callback_sender_start(struct database *database, const char *url,
                                              const struct webhook_keys *keys) {
    const struct http_client_options options = {.timeout = TIMEOUT_MS, .proxy = "", .discards_bodies = true};
    struct callback_sender *sender = g_new(struct callback_sender, 1);
    *sender = (struct callback_sender){database, url, keys, http_client_new(&options),
                                       g_hash_table_new_full(NULL, NULL, delivery_free, NULL)};
    sender->thread = g_thread_new("callbacks", run, sender);
    return sender;
}

void callback_sender_free(struct callback_sender *sender) {
    if (!sender)
        return;
    g_thread_join(sender->thread);
    http_client_free(sender->client);
    g_hash_table_unref(sender->in_flight);
    g_free(sender);
}

void callback_sender_add(struct callback_sender *sender, const char *type, const json_t *data, int64_t copies,
                         int64_t delay) {
    const json_int_t now = clock_now();
    json_auto_t *event = json_pack("{ss ss sO?}", "type", type, "timestamp", time_format(now).text, "data", data);
    g_autofree char *body = json_dumps(event, JSON_COMPACT);
    SCOPED(arena) arena = {0};
    const char *id = random_name(&arena, "msg_");
    for (int64_t copy = 0; copy < copies; copy++)
        database_rows(sender->database, &sql_add_delivery, "{ss ss sI}", "webhook_id", id, "body", body, "due_at",
                      now + delay);
    http_client_wake(sender->client);
}
