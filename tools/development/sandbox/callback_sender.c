#include "tools/development/sandbox/callback_sender.h"

#include "common/base/clock.h"
#include "common/base/random.h"
#include "common/base/stop.h"
#include "common/telemetry/log.h"
#include "common/telemetry/metrics.h"
#include "tools/development/sandbox/sql.h"

#include <curl/curl.h>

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
    CURLM *multi;
    GHashTable *in_flight; /* struct delivery by its easy handle */
    GThread *thread;
};

struct delivery {
    struct arena arena;
    CURLM *multi;
    CURL *easy;
    struct curl_slist *headers;
    json_int_t id, failures;
};

static void delivery_free(void *argument) {
    struct delivery *delivery = argument;
    curl_multi_remove_handle(delivery->multi, delivery->easy);
    curl_easy_cleanup(delivery->easy);
    curl_slist_free_all(delivery->headers);
    arena_drop(&delivery->arena);
    g_free(delivery);
}

static size_t discard(G_GNUC_UNUSED char *data, G_GNUC_UNUSED size_t one, size_t size, G_GNUC_UNUSED void *context) {
    return size;
}

static void send_delivery(struct callback_sender *sender, const json_t *row) {
    struct delivery *delivery = g_new(struct delivery, 1);
    *delivery = (struct delivery){
        .multi = sender->multi, .easy = curl_easy_init(), .id = int_at(row, "id"), .failures = int_at(row, "failures")};
    struct arena *arena = &delivery->arena;
    const char *body = arena_text(arena, text_at(row, "body"));
    const struct webhook webhook =
        webhook_sign(arena, sender->keys, text_at(row, "webhook_id"), BYTES(body, strlen(body)), clock_now());
    const char *const headers[] = {"Content-Type: application/json", arena_printf(arena, "webhook-id: %s", webhook.id),
                                   arena_printf(arena, "webhook-timestamp: %s", webhook.timestamp),
                                   arena_printf(arena, "webhook-signature: %s", webhook.signature)};
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++)
        delivery->headers = curl_slist_append(delivery->headers, headers[i]);
    curl_easy_setopt(delivery->easy, CURLOPT_URL, sender->url);
    curl_easy_setopt(delivery->easy, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(delivery->easy, CURLOPT_PROXY, "");
    curl_easy_setopt(delivery->easy, CURLOPT_HTTPHEADER, delivery->headers);
    curl_easy_setopt(delivery->easy, CURLOPT_POSTFIELDS, body);
    curl_easy_setopt(delivery->easy, CURLOPT_TIMEOUT_MS, (long)TIMEOUT_MS);
    curl_easy_setopt(delivery->easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(delivery->easy, CURLOPT_WRITEFUNCTION, discard);
    curl_multi_add_handle(sender->multi, delivery->easy);
    g_hash_table_insert(sender->in_flight, delivery->easy, delivery);
}

static void record_delivery(struct callback_sender *sender, const CURLMsg *ended) {
    const struct delivery *delivery = g_hash_table_lookup(sender->in_flight, ended->easy_handle);
    long status = 0;
    curl_easy_getinfo(delivery->easy, CURLINFO_RESPONSE_CODE, &status);
    const bool is_acknowledged = status / 100 == 2;
    metric_add(is_acknowledged ? &delivered : &undelivered, 0, 1);
    if (!is_acknowledged && delivery->failures == 0)
        log_warning("will send a callback again", LOG_INT("status", status),
                    LOG_TEXT("error", status ? "not acknowledged" : curl_easy_strerror(ended->data.result)));
    const json_int_t retry_at = clock_now() + backoff(FIRST_RETRY_MS, LONGEST_RETRY_MS, delivery->failures);
    if (is_acknowledged || delivery->failures + 1 >= MAX_TRIES)
        database_rows(sender->database, &sql_end_delivery, "{sI}", "id", delivery->id);
    else
        database_rows(sender->database, &sql_postpone_delivery, "{sI sI}", "id", delivery->id, "due_at", retry_at);
    g_hash_table_remove(sender->in_flight, delivery->easy);
}

static bool take_turn(struct callback_sender *sender, struct error *err) {
    SCOPED(arena) arena = {0};
    int count = 0;
    curl_multi_poll(sender->multi, NULL, 0, LOOK_EVERY_MS, NULL);
    curl_multi_perform(sender->multi, &count);
    database_begin(sender->database, &arena);
    for (const CURLMsg *ended; (ended = curl_multi_info_read(sender->multi, &count));)
        record_delivery(sender, ended);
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
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        g_error("could not start libcurl");
    struct callback_sender *sender = g_new(struct callback_sender, 1);
    *sender = (struct callback_sender){database, url, keys, curl_multi_init(),
                                       g_hash_table_new_full(NULL, NULL, NULL, delivery_free)};
    curl_multi_setopt(sender->multi, CURLMOPT_MAXCONNECTS, (long)MAX_IN_FLIGHT);
    sender->thread = g_thread_new("callbacks", run, sender);
    return sender;
}

void callback_sender_free(struct callback_sender *sender) {
    if (!sender)
        return;
    g_thread_join(sender->thread);
    g_hash_table_unref(sender->in_flight);
    curl_multi_cleanup(sender->multi);
    g_free(sender);
}

void callback_sender_add(struct callback_sender *sender, const char *type, const json_t *data, int64_t copies,
                         int64_t delay) {
    const json_int_t now = clock_now();
    json_auto_t *event = json_pack("{ss ss sO?}", "type", type, "timestamp", time_format(now).text, "data", data);
    g_autofree char *body = json_dumps(event, JSON_COMPACT);
    g_autofree char *id = g_uuid_string_random();
    for (int64_t copy = 0; copy < copies; copy++)
        database_rows(sender->database, &sql_add_delivery, "{ss ss sI}", "webhook_id", id, "body", body, "due_at",
                      now + delay);
    curl_multi_wakeup(sender->multi);
}
