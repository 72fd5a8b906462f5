#include "common/protobuf/pb.h"
#include "common/protobuf/pb_json.h"
#include "common/service/span_export.h"
#include "proto/descriptors.h"
#include "proto/otlp.pb-c.h"

#include <inttypes.h>

enum { STATUS_ERROR = 2 };

static OtlpAttribute *text(struct arena *arena, const char *key, const char *value) {
    return PB_NEW(arena, OtlpAttribute, .key = key,
                  .value =
                      PB_NEW(arena, OtlpValue, .value_case = OTLP_VALUE__VALUE_STRING_VALUE, .string_value = value));
}

static OtlpAttribute *number(struct arena *arena, const char *key, int64_t value) {
    return PB_NEW(arena, OtlpAttribute, .key = key,
                  .value = PB_NEW(arena, OtlpValue, .value_case = OTLP_VALUE__VALUE_INT_VALUE, .int_value = value));
}

static OtlpSpan *describe(struct arena *arena, const struct span *span) {
    const bytes parent = BYTES(span->parent_id, SPAN_ID_BYTES),
                none = BYTES((uint8_t[SPAN_ID_BYTES]){0}, SPAN_ID_BYTES);
    OtlpSpan *out = PB_NEW(arena, OtlpSpan, .trace_id = BYTES(span->context.trace_id, TRACE_ID_BYTES),
                           .span_id = BYTES(span->context.span_id, SPAN_ID_BYTES),
                           .parent_span_id = bytes_equal(parent, none) ? BYTES(NULL, 0) : parent,
                           .name = arena_printf(arena, "%s %s", span->verb, span->target), .kind = (int32_t)span->kind,
                           .start_time_unix_nano = (uint64_t)span->began_at * 1000,
                           .end_time_unix_nano = (uint64_t)span->ended_at * 1000);
    if (span->kind == SPAN_SERVER) {
        PB_ADD(arena, out, attributes, text(arena, "http.request.method", span->verb));
        PB_ADD(arena, out, attributes, text(arena, "http.route", span->target));
        PB_ADD(arena, out, attributes, number(arena, "http.response.status_code", span->status));
    } else {
        PB_ADD(arena, out, attributes, text(arena, "messaging.system", "nats"));
        PB_ADD(arena, out, attributes, number(arena, "messaging.batch.message_count", span->batch_size));
    }
    if (span->id)
        PB_ADD(arena, out, attributes, text(arena, span->id_name, arena_printf(arena, "%" PRIu64, span->id)));
    out->status = PB_NEW(arena, OtlpStatus, .code = span->status >= 500 ? STATUS_ERROR : 0);
    return out;
}

bytes otlp_encode(struct arena *arena, span_list spans) {
    LIST(OtlpSpan *) described = {0};
    EACH (span, spans)
        LIST_ADD(arena, described, describe(arena, *span));
    OtlpResourceSpans *own = PB_NEW(arena, OtlpResourceSpans, .resource = PB_NEW(arena, OtlpResource));
    EACH (pair, tracing.resource)
        PB_ADD(arena, own->resource, attributes, text(arena, pair->name, pair->value));
    PB_ADD(arena, own, scope_spans,
           PB_NEW(arena, OtlpScopeSpans, .scope = PB_NEW(arena, OtlpScope, .name = "orderly"), .spans = described.at,
                  .n_spans = described.count));
    OtlpRequest *request = PB_NEW(arena, OtlpRequest, .resource_spans = &own, .n_resource_spans = 1);
    if (tracing.protocol == OTLP_PROTOBUF)
        return pb_pack(arena, request);
    GString *json = arena_string(arena);
    pb_write_json(json, request, FOR_OTLP);
    return BYTES(json->str, json->len);
}
