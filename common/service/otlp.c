#include "common/service/otlp.h"

#include "common/base/json_writer.h"
#include "common/protobuf/pb.h"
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
    if (span->status >= 500)
        out->status = PB_NEW(arena, OtlpStatus, .code = STATUS_ERROR);
    return out;
}

static char *camel_case(struct arena *arena, const char *name) {
    char *camel = arena_text(arena, name), *end = camel;
    for (; *name; name++)
        *end++ = *name == '_' ? g_ascii_toupper(*++name) : *name;
    *end = '\0';
    return camel;
}

static void write_message(struct arena *arena, GString *out, const ProtobufCMessage *message);

/* OTLP's JSON has ids in hexadecimal, and 64-bit numbers as text. */
static void write_value(struct arena *arena, GString *out, ProtobufCType type, const void *value) {
    const bytes *id = value;
    if (type == PROTOBUF_C_TYPE_MESSAGE)
        write_message(arena, out, *(const ProtobufCMessage *const *)value);
    else if (type == PROTOBUF_C_TYPE_STRING)
        json_write_text(out, *(const char *const *)value);
    else if (type == PROTOBUF_C_TYPE_BYTES)
        json_write_text(out, hex_encode(arena_alloc(arena, 2 * id->len + 1), id->data, id->len));
    else if (type == PROTOBUF_C_TYPE_INT32)
        json_write_int(out, *(const int32_t *)value);
    else
        json_write_id(out, *(const uint64_t *)value);
}

static void write_message(struct arena *arena, GString *out, const ProtobufCMessage *message) {
    json_write_open(out, '{');
    for (unsigned i = 0; message && i < message->descriptor->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[i];
        const struct pb_values values = pb_values(message, field);
        const bool is_list = field->label == PROTOBUF_C_LABEL_REPEATED;
        if (values.count == 0)
            continue;
        json_write_key(out, camel_case(arena, field->name));
        if (is_list)
            json_write_open(out, '[');
        for (size_t at = 0; at < values.count; at++)
            write_value(arena, out, field->type, values.first + at * values.stride);
        if (is_list)
            json_write_close(out, ']');
    }
    json_write_close(out, '}');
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
    write_message(arena, json, &request->base);
    return BYTES(json->str, json->len);
}
