#include "common/telemetry/spans.h"

#include "common/base/random.h"
#include "common/telemetry/metrics.h"

#include <pthread.h>
#include <string.h>

METRIC(exported, INFRASTRUCTURE, "orderly_spans_exported_total", "Spans that the collector took.");
METRIC(dropped, INFRASTRUCTURE, "orderly_spans_dropped_total", "Spans lost to a full queue or a failed export.");

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static GQueue waiting = G_QUEUE_INIT;

bool span_is_wanted(const struct trace_context *context) {
    return tracing.url && context && (context->flags & TRACE_SAMPLED);
}

struct span span_begin(struct trace_context *context, enum span_kind kind) {
    struct span span = {.kind = kind, .began_at = clock_now_microseconds()};
    memcpy(span.parent_id, context->span_id, SPAN_ID_BYTES);
    random_fill(context->span_id, SPAN_ID_BYTES);
    span.context = *context;
    return span;
}

void span_end(struct span *span) {
    span->ended_at = MAX(clock_now_microseconds(), span->began_at);
    pthread_mutex_lock(&lock);
    if (waiting.length < tracing.max_queued)
        g_queue_push_tail(&waiting, g_memdup2(span, sizeof *span));
    else
        metric_add(&dropped, 0, 1);
    pthread_mutex_unlock(&lock);
}

span_list spans_take(struct arena *arena, int64_t at_least, int64_t at_most) {
    span_list spans = {0};
    pthread_mutex_lock(&lock);
    if (waiting.length >= at_least)
        while (waiting.length > 0 && spans.count < (size_t)at_most)
            LIST_ADD(arena, spans, arena_defer(arena, g_free, g_queue_pop_head(&waiting)));
    pthread_mutex_unlock(&lock);
    return spans;
}

void spans_count(span_list spans, bool were_exported) {
    metric_add(were_exported ? &exported : &dropped, 0, (int64_t)spans.count);
}
