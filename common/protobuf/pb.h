/* Protobuf messages that live in an arena. A `void *message` is a pointer to any generated message. */
#pragma once

#include "common/base/arena.h"
#include "common/base/bytes.h"
#include "common/base/clock.h"

/* As in PB_NEW(arena, Heartbeat, .id = 1), with proto/descriptors.h. Strings left out or NULL become "". */
#define PB_NEW(arena, Type, ...)                                                                                       \
    ((Type *)pb_adopt(arena, &(Type){.base.descriptor = &DESCRIPTOR_OF_##Type, __VA_ARGS__}))
/* NULL if the data is no such message. Strings are not checked: see pb_is_valid. */
#define PB_UNPACK(arena, Type, packed) ((Type *)pb_unpack(arena, &DESCRIPTOR_OF_##Type, packed))

/* Adds to a repeated field by copying it, which suits short ones; build long ones as a LIST. */
#define PB_ADD(arena, message, field, ...)                                                                             \
    ((message)->field =                                                                                                \
         pb_widen(arena, (message)->field, (message)->n_##field, sizeof(__typeof__(*(message)->field))),               \
     (message)->field[(message)->n_##field] = (__VA_ARGS__), (void)(message)->n_##field++)
/* Visits each message of a repeated field. */
#define EACH_IN(name, message, field)                                                                                  \
    for (__typeof__(*(message)->field) *name##_at = (message)->field, name = NULL; /* NOLINT */                        \
         name##_at && name##_at < (message)->field + (message)->n_##field && (name = *name##_at, true); name##_at++)

void *pb_adopt(struct arena *arena, const void *message) __attribute__((returns_nonnull));
void *pb_unpack(struct arena *arena, const ProtobufCMessageDescriptor *type, bytes packed);
bytes pb_pack(struct arena *arena, const void *message);
/* Messages of one type that are appended to one string read back as one, with their repeated fields joined. */
void pb_append(GString *out, const void *message);
void *pb_widen(struct arena *arena, const void *elements, size_t count, size_t element_size)
    __attribute__((returns_nonnull));

/* Stores `choice` in the member of the message's oneof that has its type. Returns the message. */
void *pb_choose(void *message, const void *choice);
/* The message that its oneof holds, or NULL. */
void *pb_chosen(const void *message);
/* protobuf-c visits every member of a oneof, twice, to pack the one that is set. This gives the message a type without
 * the others, kept in `room`. Such a message is good only for packing. */
struct pb_narrow_type {
    ProtobufCMessageDescriptor type;
    ProtobufCFieldDescriptor fields[16];
};
void pb_narrow(void *message, struct pb_narrow_type *room);
/* The name of a message's type, such as "SetTimer". */
const char *pb_type_name(const void *message);

/* Whether, at any depth, every string is UTF-8 and no field is numbered 0, neither of which protobuf-c checks. */
bool pb_is_valid(const void *message);

/* An enum value's name in lower case; empty for 0 and for unknown values. */
struct short_text pb_enum_name(const ProtobufCEnumDescriptor *type, int value);
/* The reverse; 0 for an unknown name. */
int pb_enum_value(const ProtobufCEnumDescriptor *type, const char *name);

/* The values that a field holds: none if it is an unset member of a oneof. */
struct pb_values {
    const char *first;
    size_t count, stride;
};
struct pb_values pb_values(const void *message, const ProtobufCFieldDescriptor *field);
