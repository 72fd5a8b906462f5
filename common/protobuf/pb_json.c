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

static void write_int64(GString *out, const char *name, int64_t number) {
    const char *last_word = strrchr(name, '_');
    last_word = last_word ? last_word + 1 : name;
    if (strcmp(last_word, "at") == 0)
        write_text_or_null(out, number ? time_format(number).text : NULL);
    else if (strcmp(last_word, "window") == 0)
        write_text_or_null(out, number ? duration_format(number).text : NULL);
    else
        json_write_int(out, number);
}

/* NOLINTNEXTLINE(misc-no-recursion): no message type contains itself */
static void write_value(GString *out, const ProtobufCFieldDescriptor *field, const void *value,
                        enum audience audience) {
    switch (field->type) {
    case PROTOBUF_C_TYPE_STRING:
        write_text_or_null(out, *(const char *const *)value);
        break;
    case PROTOBUF_C_TYPE_MESSAGE:
        pb_write_json(out, *(const void *const *)value, audience);
        break;
    case PROTOBUF_C_TYPE_ENUM:
        write_text_or_null(out, pb_enum_name(field->descriptor, *(const int *)value).text);
        break;
    case PROTOBUF_C_TYPE_BOOL:
        json_write_bool(out, *(const protobuf_c_boolean *)value);
        break;
    case PROTOBUF_C_TYPE_BYTES: {
        const bytes json = ((const bytes *)value)->len ? *(const bytes *)value : BYTES("{}", 2);
        json_write_raw(out, json.data, json.len);
        break;
    }
    case PROTOBUF_C_TYPE_FIXED64:
        if (*(const uint64_t *)value)
            json_write_id(out, *(const uint64_t *)value);
        else
            json_write_null(out);
        break;
    case PROTOBUF_C_TYPE_INT64:
    case PROTOBUF_C_TYPE_UINT64:
        write_int64(out, field->name, *(const int64_t *)value);
        break;
    default:
        json_write_int(out, *(const int32_t *)value);
    }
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
        json_write_key(out, field->name);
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
