#include "tools/development/sandbox/courier.h"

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

struct courier {
    struct books *books;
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

static void send_delivery(struct courier *courier, const json_t *row) {
    struct delivery *delivery = g_new(struct delivery, 1);
    *delivery = (struct delivery){.multi = courier->multi,
                                  .easy = curl_easy_init(),
                                  .id = int_at(row, "id"),
                                  .failures = int_at(row, "failures")};
    struct arena *arena = &delivery->arena;
    const char *body = arena_text(arena, text_at(row, "body"));
    const struct webhook webhook =
        webhook_sign(arena, courier->keys, text_at(row, "webhook_id"), BYTES(body, strlen(body)), clock_now());
    const char *const headers[] = {"Content-Type: application/json", arena_printf(arena, "webhook-id: %s", webhook.id),
                                   arena_printf(arena, "webhook-timestamp: %s", webhook.timestamp),
                                   arena_printf(arena, "webhook-signature: %s", webhook.signature)};
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++)
        delivery->headers = curl_slist_append(delivery->headers, headers[i]);
    curl_easy_setopt(delivery->easy, CURLOPT_URL, courier->url);
    curl_easy_setopt(delivery->easy, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(delivery->easy, CURLOPT_PROXY, "");
    curl_easy_setopt(delivery->easy, CURLOPT_HTTPHEADER, delivery->headers);
    curl_easy_setopt(delivery->easy, CURLOPT_POSTFIELDS, body);
    curl_easy_setopt(delivery->easy, CURLOPT_TIMEOUT_MS, (long)TIMEOUT_MS);
    curl_easy_setopt(delivery->easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(delivery->easy, CURLOPT_WRITEFUNCTION, discard);
    curl_multi_add_handle(courier->multi, delivery->easy);
    g_hash_table_insert(courier->in_flight, delivery->easy, delivery);
}

static void record_delivery(struct courier *courier, const CURLMsg *ended) {
    const struct delivery *delivery = g_hash_table_lookup(courier->in_flight, ended->easy_handle);
    long status = 0;
    curl_easy_getinfo(delivery->easy, CURLINFO_RESPONSE_CODE, &status);
    const bool is_acknowledged = status / 100 == 2;
    metric_add(is_acknowledged ? &delivered : &undelivered, 0, 1);
    if (!is_acknowledged && delivery->failures == 0)
        log_warning("will send a callback again", LOG_INT("status", status),
                    LOG_TEXT("error", status ? "not acknowledged" : curl_easy_strerror(ended->data.result)));
    const json_int_t retry_at = clock_now() + backoff(FIRST_RETRY_MS, LONGEST_RETRY_MS, delivery->failures);
    if (is_acknowledged || delivery->failures + 1 >= MAX_TRIES)
        books_rows(courier->books, &sql_end_delivery, "{sI}", "id", delivery->id);
    else
        books_rows(courier->books, &sql_postpone_delivery, "{sI sI}", "id", delivery->id, "due_at", retry_at);
    g_hash_table_remove(courier->in_flight, delivery->easy);
}

static bool take_turn(struct courier *courier, struct error *err) {
    SCOPED(arena) arena = {0};
    int count = 0;
    curl_multi_poll(courier->multi, NULL, 0, LOOK_EVERY_MS, NULL);
    curl_multi_perform(courier->multi, &count);
    books_begin(courier->books, &arena);
    for (const CURLMsg *ended; (ended = curl_multi_info_read(courier->multi, &count));)
        record_delivery(courier, ended);
    const json_t *due = books_rows(courier->books, &sql_take_deliveries, "{sI si}", "now", (json_int_t)clock_now(),
                                   "room", MAX_IN_FLIGHT - (int)g_hash_table_size(courier->in_flight));
    if (!books_commit(courier->books, err))
        return error_wrap(err, "could not record callbacks");
    for (size_t i = 0; i < json_array_size(due); i++)
        send_delivery(courier, json_array_get(due, i));
    return true;
}

static void *run(void *courier) {
    struct error err;
    while (!stop_is_requested())
        if (!take_turn(courier, &err))
            stop_with_error(&err);
    return NULL;
}

struct courier *courier_start(struct books *books, const char *url, const struct webhook_keys *keys) {
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        g_error("could not start libcurl");
    struct courier *courier = g_new(struct courier, 1);
    *courier =
        (struct courier){books, url, keys, curl_multi_init(), g_hash_table_new_full(NULL, NULL, NULL, delivery_free)};
    curl_multi_setopt(courier->multi, CURLMOPT_MAXCONNECTS, (long)MAX_IN_FLIGHT);
    courier->thread = g_thread_new("courier", run, courier);
    return courier;
}

void courier_free(struct courier *courier) {
    if (!courier)
        return;
    g_thread_join(courier->thread);
    g_hash_table_unref(courier->in_flight);
    curl_multi_cleanup(courier->multi);
    g_free(courier);
}

void courier_post(struct courier *courier, const char *type, const json_t *data, int64_t copies, int64_t delay) {
    const json_int_t now = clock_now();
    json_auto_t *event = json_pack("{ss ss sO?}", "type", type, "timestamp", time_format(now).text, "data", data);
    g_autofree char *body = json_dumps(event, JSON_COMPACT);
    g_autofree char *id = g_uuid_string_random();
    for (int64_t copy = 0; copy < copies; copy++)
        books_rows(courier->books, &sql_add_delivery, "{ss ss sI}", "webhook_id", id, "body", body, "due_at",
                   now + delay);
    curl_multi_wakeup(courier->multi);
}
