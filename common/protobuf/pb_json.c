#include "common/protobuf/pb_json.h"

#include "common/base/json_writer.h"
#include "common/protobuf/pb.h"

#include <string.h>

static void write_text_or_null(GString *out, const char *text) {
    if (text && *text)
        json_write_text(out, text);
    else
        json_write_null(out);
}

static inline bool is_last_word(const char *word, const char *name, size_t name_length) {
    const size_t length = strlen(word);
    return name_length >= length && memcmp(name + name_length - length, word, length) == 0 &&
           (name_length == length || name[name_length - length - 1] == '_');
}

static void write_int64(GString *out, const char *name, int64_t number) {
    const size_t length = strlen(name);
    if (is_last_word("at", name, length) || is_last_word("until", name, length))
        write_text_or_null(out, number ? time_format(number).text : NULL);
    else if (is_last_word("window", name, length))
        write_text_or_null(out, number ? duration_format(number).text : NULL);
    else
        json_write_int(out, number);
}

/* 1.0.0 stored objects of any depth. Such a one is shown as text, so that it stops no reader of its page. */
static void write_object(GString *out, bytes json) {
    if (!json_is_too_deep((const char *)json.data, json.len)) {
        json_write_raw(out, json.len ? (const char *)json.data : "{}", json.len ? json.len : 2);
        return;
    }
    g_autofree char *text = g_strndup((const char *)json.data, json.len);
    json_write_open(out, '{');
    json_write_text(json_write_key(out, "too_deep"), text);
    json_write_close(out, '}');
}

static void write_shown(GString *out, const ProtobufCFieldDescriptor *field, const void *value) {
    if (field->type == PROTOBUF_C_TYPE_STRING)
        write_text_or_null(out, *(const char *const *)value);
    else if (field->type == PROTOBUF_C_TYPE_ENUM)
        write_text_or_null(out, pb_enum_name(field->descriptor, *(const int *)value).text);
    else if (field->type == PROTOBUF_C_TYPE_BYTES)
        write_object(out, *(const bytes *)value);
    else if (field->type != PROTOBUF_C_TYPE_FIXED64)
        write_int64(out, field->name, *(const int64_t *)value);
    else if (*(const uint64_t *)value)
        json_write_id(out, *(const uint64_t *)value);
    else
        json_write_null(out);
}

static void write_verbatim(GString *out, const ProtobufCFieldDescriptor *field, const void *value,
                           enum audience audience) {
    const bytes *data = value;
    g_autofree char *text = NULL;
    if (field->type == PROTOBUF_C_TYPE_STRING)
        text = g_utf8_make_valid(*(const char *const *)value, -1);
    else if (field->type == PROTOBUF_C_TYPE_BYTES)
        text = hex_encode(g_malloc(2 * data->len + 1), data->data, data->len);
    else if (field->type == PROTOBUF_C_TYPE_ENUM && *pb_enum_name(field->descriptor, *(const int *)value).text)
        write_shown(out, field, value);
    else if (field->type == PROTOBUF_C_TYPE_ENUM)
        json_write_int(out, *(const int *)value);
    else if (field->type == PROTOBUF_C_TYPE_INT64 && audience != FOR_OTLP)
        json_write_int(out, *(const int64_t *)value);
    else
        json_write_id(out, *(const uint64_t *)value);
    if (text)
        json_write_text(out, text);
}

/* NOLINTNEXTLINE(misc-no-recursion): no message type contains itself */
static void write_value(GString *out, const ProtobufCFieldDescriptor *field, const void *value,
                        enum audience audience) {
    if (field->type == PROTOBUF_C_TYPE_MESSAGE)
        pb_write_json(out, *(const void *const *)value, audience);
    else if (field->type == PROTOBUF_C_TYPE_BOOL)
        json_write_bool(out, *(const protobuf_c_boolean *)value);
    else if (field->type == PROTOBUF_C_TYPE_INT32 || field->type == PROTOBUF_C_TYPE_UINT32)
        json_write_int(out, *(const int32_t *)value);
    else if (audience <= FOR_STAFF)
        write_shown(out, field, value);
    else
        write_verbatim(out, field, value, audience);
}

static struct short_text camel_case(const char *name) {
    struct short_text camel = {0};
    for (size_t length = 0; *name && length + 1 < sizeof camel.text; name++)
        camel.text[length++] = *name == '_' ? g_ascii_toupper(*++name) : *name;
    return camel;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
void pb_write_json(GString *out, const void *message, enum audience audience) {
    if (!message) {
        json_write_null(out);
        return;
    }
    const ProtobufCMessageDescriptor *type = ((const ProtobufCMessage *)message)->descriptor;
    json_write_open(out, '{');
    for (unsigned f = 0; f < type->n_fields && type->fields[f].id < audience; f++) {
        const ProtobufCFieldDescriptor *field = &type->fields[f];
        const struct pb_values values = pb_values(message, field);
        const bool is_list = field->label == PROTOBUF_C_LABEL_REPEATED;
        if (!is_list && !values.count && audience > FOR_STAFF)
            continue;
        json_write_key(out, audience == FOR_OTLP ? camel_case(field->name).text : field->name);
        if (is_list)
            json_write_open(out, '[');
        for (size_t i = 0; i < values.count; i++)
            write_value(out, field, values.first + i * values.stride, audience);
        if (is_list)
            json_write_close(out, ']');
        else if (!values.count)
            json_write_null(out);
    }
    json_write_close(out, '}');
}
