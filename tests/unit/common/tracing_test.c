#include "common/telemetry/tracing.h"
#include "tests/support/unit.h"

#define TRACE "4bf92f3577b34da6a3ce929d0e0e4736"
#define SPAN "00f067aa0ba902b7"

UNIT(a_traceparent_reads_back_as_it_was_written) {
    struct trace_context context;
    ck_assert(traceparent_parse("00-" TRACE "-" SPAN "-01", &context));
    const struct traceparent written = traceparent_format(&context);
    ck_assert_str_eq(written.text, "00-" TRACE "-" SPAN "-01");
    ck_assert(traceparent_parse("cc-" TRACE "-" SPAN "-00-what-later-versions-add", &context));
    ck_assert_int_eq(context.flags, 0);
}

UNIT(a_malformed_traceparent_is_ignored) {
    static const char *const headers[] = {
        NULL,
        "",
        "00",
        "00-" TRACE,
        "00-" TRACE "-" SPAN "-",
        "00-" TRACE "-" SPAN "-1",
        "00-" TRACE "-" SPAN "-01-more",
        "00-" TRACE "0-" SPAN "-01",
        "00_" TRACE "-" SPAN "-01",
        "ff-" TRACE "-" SPAN "-01",
        "00-00000000000000000000000000000000-" SPAN "-01",
        "00-" TRACE "-0000000000000000-01",
        "00-4BF92F3577B34DA6A3CE929D0E0E4736-" SPAN "-01",
    };
    struct trace_context context;
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++)
        ck_assert_msg(!traceparent_parse(headers[i], &context), "took header %zu", i);
}

static void configure(struct arena *arena, const char *name, const char *value) {
    struct error err;
    tracing = (struct tracing){0};
    g_setenv("OTEL_EXPORTER_OTLP_ENDPOINT", "http://127.0.0.1:4318", TRUE);
    g_setenv(name, value, TRUE);
    tracing_forget_bad_settings();
    ck_assert_msg(settings_load(tracing_settings, &err), "%s", err.message);
    tracing_configure(arena, "order");
    g_unsetenv(name);
}

UNIT(a_ratio_samples_its_share_unless_the_parent_decides) {
    SCOPED(arena) arena = {0};
    g_setenv("OTEL_TRACES_SAMPLER_ARG", "0.25", TRUE);
    configure(&arena, "OTEL_TRACES_SAMPLER", "parentbased_traceidratio");
    int sampled = 0;
    uint8_t id[TRACE_ID_BYTES] = {0};
    for (int i = 0; i < 256; i++) {
        id[10] = (uint8_t)i;
        sampled += tracing_samples(id, NULL);
    }
    ck_assert_int_eq(sampled, 64);
    const struct trace_context asking = {.flags = TRACE_SAMPLED};
    ck_assert(tracing_samples(id, &asking));
    configure(&arena, "OTEL_TRACES_SAMPLER", "traceidratio");
    ck_assert(!tracing_samples(id, &asking));
}

UNIT(tracing_can_be_turned_off) {
    SCOPED(arena) arena = {0};
    static const char *const ways[][2] = {
        {"OTEL_SDK_DISABLED", "TRUE"},
        {"OTEL_TRACES_EXPORTER", "none"},
        {"OTEL_EXPORTER_OTLP_ENDPOINT", "collector:4318"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
        configure(&arena, ways[i][0], ways[i][1]);
        ck_assert_ptr_null(tracing.url);
    }
}

UNIT(a_bad_setting_leaves_the_default) {
    SCOPED(arena) arena = {0};
    g_setenv("OTEL_TRACES_SAMPLER", "TraceIdRatio", TRUE);
    static const char *const mistakes[][2] = {
        {"OTEL_EXPORTER_OTLP_PROTOCOL", "grpc"},  {"OTEL_EXPORTER_OTLP_HEADERS", "key=a%0D%0Ab"},
        {"OTEL_RESOURCE_ATTRIBUTES", "region"},   {"OTEL_TRACES_SAMPLER_ARG", "10%"},
        {"OTEL_TRACES_SAMPLER", "jaeger_remote"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        configure(&arena, mistakes[i][0], mistakes[i][1]);
        ck_assert_msg(tracing.url && tracing.ratio == 1 && !tracing.headers.count, "%s", mistakes[i][0]);
    }
}
