/* OpenTelemetry's standard settings, and the choice of traces that they make. */
#pragma once

#include "common/base/arena.h"
#include "common/base/settings.h"
#include "common/telemetry/trace_context.h"

enum otlp_protocol { OTLP_PROTOBUF, OTLP_JSON };

typedef LIST(struct tracing_pair) tracing_pairs;
struct tracing_pair {
    const char *name, *value;
};

extern struct tracing {
    const char *url; /* NULL if no span is to go out */
    int64_t protocol, timeout, delay, max_queued;
    tracing_pairs headers, resource;
    bool follows_parent;
    double ratio;
} tracing;

extern const struct setting tracing_settings[];

/* Completes `tracing` from the loaded settings. */
void tracing_configure(struct arena *arena, const char *service);
/* Before the settings are loaded. OpenTelemetry's specification has a bad value warned of, and ignored. */
void tracing_forget_bad_settings(void);
/* `parent` is the caller's context, or NULL. */
bool tracing_samples(const uint8_t *trace_id, const struct trace_context *parent);
