#include "common/service/span_export.h"

#include "common/base/clock.h"
#include "common/base/stop.h"
#include "common/service/otlp.h"
#include "common/telemetry/log.h"

#include <curl/curl.h>

enum { LOOK_EVERY_MS = 50, SPANS_PER_REQUEST = 512, LAST_EXPORT_MS = 1000 };

static size_t ignore_reply(G_GNUC_UNUSED char *data, size_t one, size_t size, G_GNUC_UNUSED void *context) {
    return one * size;
}

static int is_stopping(G_GNUC_UNUSED void *context, G_GNUC_UNUSED curl_off_t to_receive,
                       G_GNUC_UNUSED curl_off_t received, G_GNUC_UNUSED curl_off_t to_send,
                       G_GNUC_UNUSED curl_off_t sent) {
    return stop_is_requested();
}

static CURLcode post(CURL *curl, struct arena *arena, bytes body) {
    struct curl_slist *headers =
        curl_slist_append(NULL, tracing.protocol == OTLP_JSON ? "Content-Type: application/json"
                                                              : "Content-Type: application/x-protobuf");
    EACH (header, tracing.headers)
        headers = curl_slist_append(headers, arena_printf(arena, "%s: %s", header->name, header->value));
    curl_easy_setopt(curl, CURLOPT_URL, tracing.url);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body.data);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE, (long)body.len);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, ignore_reply);
    curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    const CURLcode result = curl_easy_perform(curl);
    curl_slist_free_all(headers);
    return result;
}

/* Sends one request, if that many spans wait. Returns whether the collector took any. */
static bool export_some(CURL *curl, int64_t at_least) {
    static bool was_failing;
    SCOPED(arena) arena = {0};
    const span_list spans = spans_take(&arena, at_least, SPANS_PER_REQUEST);
    if (spans.count == 0)
        return false;
    const CURLcode result = post(curl, &arena, otlp_encode(&arena, spans));
    if (result != CURLE_OK && !was_failing)
        log_warning("the collector does not take spans", LOG_TEXT("error", curl_easy_strerror(result)));
    was_failing = result != CURLE_OK;
    spans_count(spans, !was_failing);
    return !was_failing;
}

void *spans_export(G_GNUC_UNUSED void *unused) {
    CURL *curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)tracing.timeout);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, is_stopping);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    for (int64_t due_at = clock_monotonic() + tracing.delay; !stop_is_requested();) {
        const bool is_due = clock_monotonic() >= due_at;
        if (is_due)
            due_at = clock_monotonic() + tracing.delay;
        if (!export_some(curl, is_due ? 1 : MIN(SPANS_PER_REQUEST, tracing.max_queued)))
            stop_wait(LOOK_EVERY_MS);
    }
    curl_easy_cleanup(curl);
    return NULL;
}

void spans_flush(void) {
    if (!tracing.url)
        return;
    CURL *curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)LAST_EXPORT_MS);
    for (const int64_t give_up_at = clock_monotonic() + LAST_EXPORT_MS; clock_monotonic() < give_up_at;)
        if (!export_some(curl, 1))
            break;
    curl_easy_cleanup(curl);
}
