/* Sampled spans, and the thread that sends them to a collector. No request ever waits for it. */
#pragma once

#include "common/tracing/settings.h"

enum span_kind { SPAN_SERVER = 2, SPAN_CONSUMER = 5 }; /* as OTLP numbers them */

/* Its texts must last as long as the process. */
struct span {
    struct trace_context context;
    uint8_t parent_id[SPAN_ID_BYTES]; /* zeros for the first of a trace */
    enum span_kind kind;
    const char *verb, *target;  /* together, its name */
    int64_t began_at, ended_at; /* Unix microseconds */
    int64_t status;             /* a server's HTTP status */
    int64_t batch_size;         /* of a consumer's transaction */
    uint64_t order_id;          /* optional */
};

/* Whether spans with that context go out. Accepts NULL. */
bool span_is_wanted(const struct trace_context *context);
/* Begins a span under `context`, which then stands for the new span. */
struct span span_begin(struct trace_context *context, enum span_kind kind);
void span_end(struct span *span);

/* The function of the exporter's thread, which returns once the process is stopping. */
void *spans_export(void *unused);
/* Sends the last ones, when no other thread is left. */
void spans_flush(void);
