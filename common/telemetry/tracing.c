#include "common/telemetry/tracing.h"

#include "common/base/clock.h"
#include "common/telemetry/log.h"

#include <string.h>

struct tracing tracing;

static const char *const samplers[] = {"parentbased_always_on",
                                       "parentbased_always_off",
                                       "parentbased_traceidratio",
                                       "always_on",
                                       "always_off",
                                       "traceidratio",
                                       NULL};
static const char *const protocols[] = {[OTLP_PROTOBUF] = "http/protobuf", [OTLP_JSON] = "http/json", NULL};

static struct {
    const char *endpoint, *traces_endpoint, *protocol, *traces_protocol, *headers, *traces_headers;
    const char *sampler_argument, *service_name, *resource, *exporter, *is_disabled;
    int64_t sampler;
} given;

const struct setting tracing_settings[] = {
    {"OTEL_EXPORTER_OTLP_ENDPOINT", SETTING_TEXT, &given.endpoint, "",
     .help = "An OTLP/HTTP collector, such as `http://collector:4318`. Spans go to its `/v1/traces`."},
    {"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", SETTING_TEXT, &given.traces_endpoint, "",
     .help = "The whole URL for spans, in place of that. With neither, no span is made."},
    {"OTEL_EXPORTER_OTLP_PROTOCOL", SETTING_TEXT, &given.protocol, "http/protobuf",
     .help = "`http/protobuf` or `http/json`."},
    {"OTEL_EXPORTER_OTLP_TRACES_PROTOCOL", SETTING_TEXT, &given.traces_protocol, "", .help = "In place of that."},
    {"OTEL_EXPORTER_OTLP_HEADERS", SETTING_SECRET, &given.headers, "",
     .help = "Headers for the collector, as `name=value,name=value` with percent-encoded values."},
    {"OTEL_EXPORTER_OTLP_TRACES_HEADERS", SETTING_SECRET, &given.traces_headers, "", .help = "In place of those."},
    {"OTEL_EXPORTER_OTLP_TIMEOUT", SETTING_NUMBER, &tracing.timeout, "10000", 1, MINUTES(10),
     .help = "Milliseconds to wait for the collector. Spans that it does not take are dropped and counted."},
    {"OTEL_BSP_SCHEDULE_DELAY", SETTING_NUMBER, &tracing.delay, "5000", 0, MINUTES(10),
     .help = "The longest time between two exports, in milliseconds."},
    {"OTEL_BSP_MAX_QUEUE_SIZE", SETTING_NUMBER, &tracing.max_queued, "2048", 1, 65536,
     .help = "The most spans that wait for export. More are dropped and counted."},
    {"OTEL_TRACES_SAMPLER", SETTING_CHOICE, &given.sampler, "parentbased_always_on", .choices = samplers,
     .help = "Which requests the gateway samples. Under `parentbased_*`, any caller can ask for it."},
    {"OTEL_TRACES_SAMPLER_ARG", SETTING_TEXT, &given.sampler_argument, "1",
     .help = "The share of traces that `traceidratio` takes, from 0 to 1."},
    {"OTEL_SERVICE_NAME", SETTING_TEXT, &given.service_name, "",
     .help = "The spans' service name, in place of the program's."},
    {"OTEL_RESOURCE_ATTRIBUTES", SETTING_TEXT, &given.resource, "",
     .help = "More about the process, as `name=value,name=value`."},
    {"OTEL_TRACES_EXPORTER", SETTING_TEXT, &given.exporter, "otlp", .help = "Without `otlp` in it, no span is made."},
    {"OTEL_SDK_DISABLED", SETTING_TEXT, &given.is_disabled, "false", .help = "With `true`, no span is made."},
    {0},
};

static void ignore(const struct error *err) {
    log_warning("ignoring a setting", LOG_ERROR(err));
}

void tracing_forget_bad_settings(void) {
    for (const struct setting *setting = tracing_settings; setting->name; setting++) {
        struct error err;
        const bool is_word = setting->choices || strstr(setting->name, "PROTOCOL");
        g_autofree char *word =
            is_word && g_getenv(setting->name) ? g_ascii_strdown(g_getenv(setting->name), -1) : NULL;
        if (word)
            g_setenv(setting->name, word, true);
        if (settings_load((const struct setting[]){*setting, {0}}, &err) || setting->kind == SETTING_SECRET)
            continue;
        ignore(&err);
        g_unsetenv(setting->name);
    }
}

static const char *either(const char *first, const char *second) {
    return *first ? first : second;
}

static bool read_pairs(struct arena *arena, const char *setting, const char *text, tracing_pairs *pairs,
                       struct error *err) {
    g_auto(GStrv) parts = g_strsplit(text, ",", -1);
    for (char **part = parts; *part; part++) {
        if (!*g_strstrip(*part))
            continue;
        g_auto(GStrv) sides = g_strsplit(*part, "=", 2);
        g_autofree char *value = sides[1] ? g_uri_unescape_string(g_strstrip(sides[1]), "\r\n") : NULL;
        if (!value || !*g_strstrip(sides[0]) || !g_utf8_validate(value, -1, NULL) || !g_utf8_validate(text, -1, NULL)) {
            pairs->count = 0;
            return error_set(err, "%s must look like name=value,name=value", setting);
        }
        LIST_ADD(arena, *pairs, (struct tracing_pair){arena_text(arena, sides[0]), arena_text(arena, value)});
    }
    return true;
}

/* A value from OTEL_RESOURCE_ATTRIBUTES gives way only to one that `is_preferred`. */
static void describe_resource(struct arena *arena, const char *name, const char *value, bool is_preferred) {
    EACH (pair, tracing.resource) {
        if (strcmp(pair->name, name) == 0) {
            pair->value = is_preferred ? value : pair->value;
            return;
        }
    }
    LIST_ADD(arena, tracing.resource, (struct tracing_pair){name, value});
}

static bool read_sampler(struct error *err) {
    const char *sampler = samplers[given.sampler];
    tracing.follows_parent = g_str_has_prefix(sampler, "parentbased_");
    tracing.ratio = g_str_has_suffix(sampler, "_on");
    if (!g_str_has_suffix(sampler, "ratio"))
        return true;
    char *rest = NULL;
    tracing.ratio = g_ascii_strtod(given.sampler_argument, &rest);
    if (!*rest && tracing.ratio >= 0 && tracing.ratio <= 1)
        return true;
    tracing.ratio = 1;
    return error_set(err, "OTEL_TRACES_SAMPLER_ARG is \"%s\", but must be a number from 0 to 1",
                     given.sampler_argument);
}

static bool read_protocol(struct error *err) {
    const char *protocol = either(given.traces_protocol, given.protocol);
    tracing.protocol = strcmp(protocol, protocols[OTLP_JSON]) == 0 ? OTLP_JSON : OTLP_PROTOBUF;
    return g_strv_contains(protocols, protocol) ||
           error_set(err, "OTEL_EXPORTER_OTLP_PROTOCOL is \"%s\", but must be http/protobuf or http/json", protocol);
}

void tracing_configure(struct arena *arena, const char *service) {
    struct error err;
    const char *url = given.traces_endpoint;
    if (!*url && *given.endpoint)
        url = arena_printf(arena, "%s%sv1/traces", given.endpoint, g_str_has_suffix(given.endpoint, "/") ? "" : "/");
    if (!*url || !strstr(given.exporter, "otlp") || g_ascii_strcasecmp(given.is_disabled, "true") == 0)
        return;
    if (!g_str_has_prefix(url, "http://") && !g_str_has_prefix(url, "https://")) {
        error_set(&err, "OTEL_EXPORTER_OTLP_ENDPOINT must start with http:// or https://");
        ignore(&err);
        return;
    }
    if (!read_protocol(&err))
        ignore(&err);
    if (!read_sampler(&err))
        ignore(&err);
    if (!read_pairs(arena, "OTEL_EXPORTER_OTLP_HEADERS", either(given.traces_headers, given.headers), &tracing.headers,
                    &err))
        ignore(&err);
    if (!read_pairs(arena, "OTEL_RESOURCE_ATTRIBUTES", given.resource, &tracing.resource, &err))
        ignore(&err);
    describe_resource(arena, "service.name", either(given.service_name, arena_printf(arena, "orderly-%s", service)),
                      *given.service_name);
    describe_resource(arena, "service.version", ORDERLY_VERSION, false);
    tracing.url = url;
}

bool tracing_samples(const uint8_t *trace_id, const struct trace_context *parent) {
    if (parent && (tracing.follows_parent || !tracing.url))
        return parent->flags & TRACE_SAMPLED;
    enum { RANDOM_BYTES = 6 }; /* the standard makes the id's end random */
    double position = 0;
    for (int i = TRACE_ID_BYTES - 1; i >= TRACE_ID_BYTES - RANDOM_BYTES; i--)
        position = (position + trace_id[i]) / 256;
    return tracing.url && position < tracing.ratio;
}
