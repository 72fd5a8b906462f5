/* Sampled spans, and the bounded queue in which they wait for export. */
#pragma once

#include "common/telemetry/tracing.h"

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
    const char *id_name;        /* the attribute under which `id` is shown, unless that is 0 */
    uint64_t id;
};

/* Whether spans with that context go out. Accepts NULL. */
bool span_is_wanted(const struct trace_context *context);
/* Begins a span under `context`, which then stands for the new span. */
struct span span_begin(struct trace_context *context, enum span_kind kind);
void span_end(struct span *span);

typedef LIST(struct span *) span_list;
/* For the exporter: the oldest spans, or none unless enough of them wait. It then says what became of them. */
span_list spans_take(struct arena *arena, int64_t at_least, int64_t at_most);
void spans_count(span_list spans, bool were_exported);
