#include "common/service/span_export.h"

#include "common/base/clock.h"
#include "common/http/client.h"
#include "common/telemetry/log.h"

enum { LOOK_EVERY_MS = 50, SPANS_PER_REQUEST = 512, LAST_EXPORT_MS = 1000 };

static struct http_client *new_client(int64_t timeout, bool ends_on_stop) {
    static struct arena kept_until_exit;
    LIST(const char *) headers = {0};
    EACH (header, tracing.headers)
        LIST_ADD(&kept_until_exit, headers, arena_printf(&kept_until_exit, "%s: %s", header->name, header->value));
    LIST_ADD(&kept_until_exit, headers, NULL);
    return http_client_new(&(struct http_client_options){
        .timeout = timeout, .headers = headers.at, .discards_bodies = true, .ends_on_stop = ends_on_stop});
}

/* Sends one request, if that many spans wait. Returns whether the collector took any. */
static bool export_some(struct http_client *client, int64_t at_least) {
    static bool was_failing;
    SCOPED(arena) arena = {0};
    const span_list spans = spans_take(&arena, at_least, SPANS_PER_REQUEST);
    if (spans.count == 0)
        return false;
    const bytes body = otlp_encode(&arena, spans);
    const char *type = tracing.protocol == OTLP_JSON ? "application/json" : "application/x-protobuf";
    const struct http_call call = {"POST", tracing.url, .content_type = type, .body = (const char *)body.data,
                                   .body_size = body.len};
    const struct http_reply reply = http_client_fetch(client, &arena, &call);
    const char *failure = reply.status >= 400 ? arena_printf(&arena, "HTTP %ld", reply.status) : reply.failure;
    if (failure && !was_failing)
        log_warning("the collector does not take spans", LOG_TEXT("error", failure));
    was_failing = failure;
    spans_count(spans, !failure);
    return !failure;
}

static int64_t step(void *client) {
    static int64_t last_due_at;
    const bool is_due = clock_monotonic() - last_due_at >= tracing.delay;
    if (is_due)
        last_due_at = clock_monotonic();
    return export_some(client, is_due ? 1 : MIN(SPANS_PER_REQUEST, tracing.max_queued)) ? 0 : LOOK_EVERY_MS;
}

static void close_client(void *client) {
    http_client_free(client);
}

struct task span_export_task(void) {
    return (struct task){"spans", step, close_client, new_client(tracing.timeout, true)};
}

void spans_flush(void) {
    struct http_client *client = new_client(LAST_EXPORT_MS, false);
    const int64_t give_up_at = clock_monotonic() + LAST_EXPORT_MS;
    while (clock_monotonic() < give_up_at && export_some(client, 1))
        continue;
    http_client_free(client);
}
