#include "common/telemetry/trace_context.h"

#include <glib.h>
#include <string.h>

/* Where the parts of VERSION-TRACE-SPAN-FLAGS begin. */
enum { TRACE_AT = 3, SPAN_AT = 36, FLAGS_AT = 53, HEADER_LENGTH = 55 };

static bool has_part(const char *header, size_t at, size_t size) {
    return strspn(header + at, "0123456789abcdef") == 2 * size;
}

static bool has_id(const char *header, size_t at, size_t size) {
    return has_part(header, at, size) && strspn(header + at, "0") < 2 * size && header[at + 2 * size] == '-';
}

bool traceparent_parse(const char *header, struct trace_context *context) {
    if (!header || !has_part(header, 0, 1) || header[2] != '-' || g_str_has_prefix(header, "ff") ||
        !has_id(header, TRACE_AT, TRACE_ID_BYTES) || !has_id(header, SPAN_AT, SPAN_ID_BYTES) ||
        !has_part(header, FLAGS_AT, 1))
        return false;
    const bool may_have_more = !g_str_has_prefix(header, "00"); /* as later versions may */
    if (header[HEADER_LENGTH] != '\0' && !(may_have_more && header[HEADER_LENGTH] == '-'))
        return false;
    return hex_decode(context->trace_id, TRACE_ID_BYTES, header + TRACE_AT) &&
           hex_decode(context->span_id, SPAN_ID_BYTES, header + SPAN_AT) &&
           hex_decode(&context->flags, 1, header + FLAGS_AT);
}

struct traceparent traceparent_format(const struct trace_context *context) {
    struct traceparent header = {"00"};
    hex_encode(header.text + TRACE_AT, context->trace_id, TRACE_ID_BYTES);
    hex_encode(header.text + SPAN_AT, context->span_id, SPAN_ID_BYTES);
    hex_encode(header.text + FLAGS_AT, &context->flags, 1);
    header.text[TRACE_AT - 1] = header.text[SPAN_AT - 1] = header.text[FLAGS_AT - 1] = '-';
    return header;
}

struct trace_context *trace_context_of(bytes trace) {
    return trace.len == sizeof(struct trace_context) ? (struct trace_context *)trace.data : NULL;
}
