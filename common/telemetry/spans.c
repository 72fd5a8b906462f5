#include "common/tracing/spans.h"

#include "common/log.h"
#include "common/metrics.h"
#include "common/stop.h"
#include "common/tracing/otlp.h"

#include <curl/curl.h>
#include <pthread.h>
#include <string.h>

enum { LOOK_EVERY_MS = 50, SPANS_PER_REQUEST = 512, LAST_EXPORT_MS = 1000 };

METRIC(exported, INFRASTRUCTURE, "orderly_spans_exported_total", "Spans that the collector took.");
METRIC(dropped, INFRASTRUCTURE, "orderly_spans_dropped_total", "Spans lost to a full queue or a failed export.");

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static GQueue waiting = G_QUEUE_INIT;

bool span_is_wanted(const struct trace_context *context) {
    return tracing.url && context && (context->flags & TRACE_SAMPLED);
}

struct span span_begin(struct trace_context *context, enum span_kind kind) {
    struct span span = {.kind = kind, .began_at = g_get_real_time()};
    memcpy(span.parent_id, context->span_id, SPAN_ID_BYTES);
    trace_make_id(context->span_id, SPAN_ID_BYTES);
    span.context = *context;
    return span;
}

void span_end(struct span *span) {
    span->ended_at = MAX(g_get_real_time(), span->began_at);
    pthread_mutex_lock(&lock);
    if (waiting.length < tracing.max_queued)
        g_queue_push_tail(&waiting, g_memdup2(span, sizeof *span));
    else
        metric_add(&dropped, 0, 1);
    pthread_mutex_unlock(&lock);
}

static span_list take_waiting(struct arena *arena, int64_t at_least) {
    span_list spans = {0};
    pthread_mutex_lock(&lock);
    if (waiting.length >= at_least)
        while (waiting.length > 0 && spans.count < SPANS_PER_REQUEST)
            LIST_ADD(arena, spans, arena_defer(arena, g_free, g_queue_pop_head(&waiting)));
    pthread_mutex_unlock(&lock);
    return spans;
}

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
    const span_list spans = take_waiting(&arena, at_least);
    if (spans.count == 0)
        return false;
    const CURLcode result = post(curl, &arena, otlp_encode(&arena, spans));
    if (result != CURLE_OK && !was_failing)
        log_warning("the collector does not take spans", LOG_TEXT("error", curl_easy_strerror(result)));
    was_failing = result != CURLE_OK;
    metric_add(was_failing ? &dropped : &exported, 0, (int64_t)spans.count);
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
    if (waiting.length == 0)
        return;
    CURL *curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)LAST_EXPORT_MS);
    for (const int64_t give_up_at = clock_monotonic() + LAST_EXPORT_MS; clock_monotonic() < give_up_at;)
        if (!export_some(curl, 1))
            break;
    curl_easy_cleanup(curl);
    g_queue_clear_full(&waiting, g_free);
}
