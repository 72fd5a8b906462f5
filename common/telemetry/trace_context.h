/* W3C trace context. A message carries a whole one if its trace is sampled or a caller's own, and otherwise only the
 * trace id, which is all that the logs need. */
#pragma once

#include "common/base/bytes.h"

enum { TRACE_ID_BYTES = 16, SPAN_ID_BYTES = 8, TRACE_SAMPLED = 1 };

/* As a message carries it. */
struct trace_context {
    uint8_t trace_id[TRACE_ID_BYTES], span_id[SPAN_ID_BYTES], flags;
};

struct traceparent {
    char text[56];
};

/* Accepts NULL. */
bool traceparent_parse(const char *header, struct trace_context *context);
struct traceparent traceparent_format(const struct trace_context *context);

/* What a message carries, if it is a whole context; otherwise NULL. */
struct trace_context *trace_context_of(bytes trace);
