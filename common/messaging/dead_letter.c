#include "common/domain/letter.h"

#include "common/domain/addresses.h"
#include "common/domain/ids.h"
#include "messaging_statements.h"

#include <inttypes.h>
#include <string.h>

struct letter_box letter_box_named(const char *name) {
    const struct order_database *orders = order_database_named(name);
    if (orders)
        return (struct letter_box){orders->name, orders->sender, orders->searches};
    const struct letter_box boxes[] = {
        {"inventory", INVENTORY_SENDER, INVENTORY_CHANGES},
        {"payment", PAYMENT_SENDER, PAYMENT_CALLS},
        {"timeout", TIMEOUT_SENDER, TIMEOUT_CALLS},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(boxes); i++)
        if (strcmp(boxes[i].name, name) == 0)
            return boxes[i];
    return (struct letter_box){0};
}

bool letter_id_parse(const char *id, struct letter_box *box, int64_t *number) {
    const char *colon = strchr(id, ':');
    uint64_t parsed = 0;
    if (!colon || !id_parse(colon + 1, &parsed))
        return false;
    g_autofree char *name = g_strndup(id, (size_t)(colon - id));
    *box = letter_box_named(name);
    *number = (int64_t)parsed;
    return box->name;
}

struct letter letter_from_row(struct arena *arena, const char *box_name, const struct db_rows *row) {
    const int64_t number = db_int(row, "id");
    return (struct letter){.number = number,
                           .id = arena_printf(arena, "%s:%" PRId64, box_name, number),
                           .queue = db_text(row, "queue"),
                           .reason = db_text(row, "reason"),
                           .created_at = db_time(row, "created_at"),
                           .body = db_bytes(row, "body")};
}

static Item *item_of(const Envelope *envelope) {
    return envelope && envelope->n_items == 1 && pb_chosen(envelope->items[0]) ? envelope->items[0] : NULL;
}

const char *letter_kind(struct arena *arena, const struct letter *letter) {
    const Item *item = item_of(envelope_open(arena, letter->body));
    return item ? pb_type_name(pb_chosen(item)) : "unreadable";
}

uint64_t letter_order_id(struct arena *arena, const struct letter *letter) {
    const Item *item = item_of(envelope_open(arena, letter->body));
    if (!item)
        return 0;
    if (item->kind_case == ITEM__KIND_RAISE_EXCEPTION && item->raise_exception->exception)
        return item->raise_exception->exception->order_id;
    const ProtobufCMessage *message = pb_chosen(item);
    const bool is_timer = item->kind_case == ITEM__KIND_SET_TIMER || item->kind_case == ITEM__KIND_TIMER_DUE;
    const ProtobufCFieldDescriptor *field =
        protobuf_c_message_descriptor_get_field_by_name(message->descriptor, is_timer ? "subject_id" : "order_id");
    return field ? G_STRUCT_MEMBER(uint64_t, message, field->offset) : 0;
}

static json_t *hex_as_json(struct arena *arena, bytes data) {
    return json_string(hex_encode(arena_alloc(arena, 2 * data.len + 1), data.data, data.len));
}

static json_t *text_as_json(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

static json_t *message_as_json(struct arena *arena, const ProtobufCMessage *message);

/* NOLINTNEXTLINE(misc-no-recursion): no message type contains itself */
static json_t *value_as_json(struct arena *arena, const ProtobufCFieldDescriptor *field, const void *value) {
    switch (field->type) {
    case PROTOBUF_C_TYPE_STRING:
        return text_as_json(*(const char *const *)value);
    case PROTOBUF_C_TYPE_MESSAGE:
        return message_as_json(arena, *(const void *const *)value);
    case PROTOBUF_C_TYPE_ENUM: {
        const struct short_text name = pb_enum_name(field->descriptor, *(const int *)value);
        return *name.text ? json_string(name.text) : json_integer(*(const int *)value);
    }
    case PROTOBUF_C_TYPE_BOOL:
        return json_boolean(*(const protobuf_c_boolean *)value);
    case PROTOBUF_C_TYPE_BYTES:
        return hex_as_json(arena, *(const bytes *)value);
    case PROTOBUF_C_TYPE_FIXED64:
    case PROTOBUF_C_TYPE_UINT64:
        return json_string(id_format(arena, *(const uint64_t *)value));
    case PROTOBUF_C_TYPE_INT64:
        return json_integer(*(const int64_t *)value);
    default:
        return json_integer(*(const int32_t *)value);
    }
}

/* Unlike pb_write_json, this hides no field and trusts no value. NOLINTNEXTLINE(misc-no-recursion) */
static json_t *message_as_json(struct arena *arena, const ProtobufCMessage *message) {
    if (!message)
        return json_null();
    json_t *object = json_object();
    for (unsigned f = 0; f < message->descriptor->n_fields; f++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[f];
        const struct pb_values values = pb_values(message, field);
        json_auto_t *list = json_array();
        for (size_t i = 0; i < values.count; i++)
            json_array_append_new(list, value_as_json(arena, field, values.first + i * values.stride));
        if (field->label == PROTOBUF_C_LABEL_REPEATED)
            json_object_set(object, field->name, list);
        else if (values.count)
            json_object_set(object, field->name, json_array_get(list, 0));
    }
    return object;
}

json_t *letter_as_json(struct arena *arena, const struct letter *letter) {
    json_t *shown = json_pack("{ss so so ss ss}", "id", letter->id, "queue", text_as_json(letter->queue), "reason",
                              text_as_json(letter->reason), "created_at", time_format(letter->created_at).text, "kind",
                              letter_kind(arena, letter));
    const Envelope *envelope = envelope_open(arena, letter->body);
    const Item *item = item_of(envelope);
    if (item) {
        json_object_set_new(shown, "sender", json_string(envelope->sender));
        json_object_set_new(shown, "item", message_as_json(arena, &item->base));
    } else {
        json_object_set_new(shown, "bytes", hex_as_json(arena, letter->body));
    }
    return shown;
}

bool letter_readdress(struct arena *arena, const struct letter *letter, const char *sender,
                      struct envelope_writer *envelope, struct error *err) {
    Item *item = item_of(envelope_open(arena, letter->body));
    if (!item)
        return error_set(err, "it holds no item that this release can read");
    if (item->kind_case == ITEM__KIND_PLACE_ORDER)
        return error_set(err, "its buyer is told that the request expired, so it must not become an order");
    item->call_id = 0;
    *envelope = envelope_start(arena_string(arena), sender, clock_now());
    envelope_add(envelope, item);
    return true;
}

struct db_rows *letter_replay(struct db *db, const struct letter *letter, const struct envelope_writer *envelope) {
    return db_query(db, &sql_replay_letter, DB_INT(letter->number), DB_BYTES(ENVELOPE_ID(envelope->id)),
                    DB_BYTES(BYTES(envelope->packed->str, envelope->packed->len)));
}
