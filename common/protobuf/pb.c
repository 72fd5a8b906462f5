#include "common/protobuf/pb.h"

#include <string.h>

#define MEMBER(type, message, offset) G_STRUCT_MEMBER(type, message, offset)
#define EACH_FIELD(field, message)                                                                                     \
    for (const ProtobufCFieldDescriptor *field = type_of(message)->fields; /* NOLINT */                                \
         field && field < type_of(message)->fields + type_of(message)->n_fields; field++)

static const ProtobufCMessageDescriptor *type_of(const void *message) {
    return ((const ProtobufCMessage *)message)->descriptor;
}

static bool in_oneof(const ProtobufCFieldDescriptor *field) {
    return field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF;
}

void *pb_adopt(struct arena *arena, const void *message) {
    void *copy = arena_copy(arena, message, type_of(message)->sizeof_message);
    EACH_FIELD (field, message)
        if (field->type == PROTOBUF_C_TYPE_STRING && field->label != PROTOBUF_C_LABEL_REPEATED && !in_oneof(field) &&
            !MEMBER(const char *, copy, field->offset))
            MEMBER(const char *, copy, field->offset) = protobuf_c_empty_string;
    return copy;
}

static void *allocate(void *arena, size_t size) {
    return arena_alloc(arena, size);
}

static void leave_to_arena(G_GNUC_UNUSED void *arena, G_GNUC_UNUSED void *memory) {
}

void *pb_unpack(struct arena *arena, const ProtobufCMessageDescriptor *type, bytes packed) {
    ProtobufCAllocator allocator = {.alloc = allocate, .free = leave_to_arena, .allocator_data = arena};
    return protobuf_c_message_unpack(type, &allocator, packed.len, packed.data);
}

bytes pb_pack(struct arena *arena, const void *message) {
    uint8_t *out = arena_alloc(arena, protobuf_c_message_get_packed_size(message));
    return BYTES(out, protobuf_c_message_pack(message, out));
}

void pb_append(GString *out, const void *message) {
    const size_t start = out->len;
    g_string_set_size(out, start + protobuf_c_message_get_packed_size(message));
    protobuf_c_message_pack(message, (uint8_t *)out->str + start);
}

void *pb_widen(struct arena *arena, const void *elements, size_t count, size_t element_size) {
    void *wider = arena_alloc(arena, (count + 1) * element_size);
    return count ? memcpy(wider, elements, count * element_size) : wider;
}

void *pb_choose(void *message, const void *choice) {
    EACH_FIELD (field, message) {
        if (in_oneof(field) && field->descriptor == type_of(choice)) {
            MEMBER(uint32_t, message, field->quantifier_offset) = field->id;
            MEMBER(const void *, message, field->offset) = choice;
            return message;
        }
    }
    g_error("%s cannot hold a %s", pb_type_name(message), pb_type_name(choice));
}

void *pb_chosen(const void *message) {
    EACH_FIELD (field, message)
        if (in_oneof(field) && field->type == PROTOBUF_C_TYPE_MESSAGE && pb_values(message, field).count)
            return MEMBER(void *, message, field->offset);
    return NULL;
}

void pb_narrow(void *message, struct pb_narrow_type *room) {
    unsigned count = 0;
    EACH_FIELD (field, message) {
        if (in_oneof(field) && MEMBER(uint32_t, message, field->quantifier_offset) != field->id)
            continue;
        g_assert(count < G_N_ELEMENTS(room->fields));
        room->fields[count++] = *field;
    }
    room->type = *type_of(message);
    room->type.fields = room->fields;
    room->type.n_fields = count;
    ((ProtobufCMessage *)message)->descriptor = &room->type;
}

const char *pb_type_name(const void *message) {
    return type_of(message)->short_name;
}

static size_t value_size(ProtobufCType type) {
    switch (type) {
    case PROTOBUF_C_TYPE_BYTES:
        return sizeof(bytes);
    case PROTOBUF_C_TYPE_STRING:
    case PROTOBUF_C_TYPE_MESSAGE:
        return sizeof(void *);
    case PROTOBUF_C_TYPE_INT64:
    case PROTOBUF_C_TYPE_UINT64:
    case PROTOBUF_C_TYPE_FIXED64:
        return sizeof(int64_t);
    default:
        return sizeof(int32_t);
    }
}

struct pb_values pb_values(const void *message, const ProtobufCFieldDescriptor *field) {
    if (field->label == PROTOBUF_C_LABEL_REPEATED)
        return (struct pb_values){MEMBER(const char *, message, field->offset),
                                  MEMBER(size_t, message, field->quantifier_offset), value_size(field->type)};
    const bool is_set = !in_oneof(field) || MEMBER(uint32_t, message, field->quantifier_offset) == field->id;
    return (struct pb_values){(const char *)message + field->offset, is_set, 0};
}

/* NOLINTNEXTLINE(misc-no-recursion): no message type contains itself */
bool pb_is_valid(const void *message) {
    const ProtobufCMessage *base = message;
    for (unsigned i = 0; i < base->n_unknown_fields; i++)
        if (base->unknown_fields[i].tag == 0) /* protobuf-c reads a padded 0, but not what it then writes */
            return false;
    EACH_FIELD (field, message) {
        if (field->type != PROTOBUF_C_TYPE_STRING && field->type != PROTOBUF_C_TYPE_MESSAGE)
            continue;
        const struct pb_values values = pb_values(message, field);
        for (size_t i = 0; i < values.count; i++) {
            const void *value = MEMBER(const void *, values.first, i *values.stride);
            if (value &&
                !(field->type == PROTOBUF_C_TYPE_STRING ? g_utf8_validate(value, -1, NULL) : pb_is_valid(value)))
                return false;
        }
    }
    return true;
}

struct short_text pb_enum_name(const ProtobufCEnumDescriptor *type, int value) {
    const ProtobufCEnumValue *found = value ? protobuf_c_enum_descriptor_get_value(type, value) : NULL;
    struct short_text name = {0};
    for (size_t i = 0; found && found->name[i] && i + 1 < sizeof name.text; i++)
        name.text[i] = g_ascii_tolower(found->name[i]);
    return name;
}

int pb_enum_value(const ProtobufCEnumDescriptor *type, const char *name) {
    for (unsigned i = 0; i < type->n_values; i++)
        if (g_ascii_strcasecmp(type->values[i].name, name) == 0)
            return type->values[i].value;
    return 0;
}
