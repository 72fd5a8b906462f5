#include "common/base/json_writer.h"
#include "common/domain/messages.h"
#include "common/protobuf/pb_json.h"
#include "tests/support/unit.h"

#include <jansson.h>
#include <string.h>

#define NEW(Type, ...) PB_NEW(test_arena, Type, __VA_ARGS__)

static void release_json(void *json) {
    json_decref(json);
}

static json_t *parsed(const GString *out) {
    json_t *json = arena_defer(test_arena, release_json, json_loads(out->str, JSON_DECODE_ANY, NULL));
    ck_assert_msg(json, "not JSON: %s", out->str);
    return json;
}

/* The member's JSON with single quotes, or "absent". */
static const char *shown(const void *message, enum audience audience, const char *name) {
    GString *out = arena_string(test_arena);
    pb_write_json(out, message, audience);
    const json_t *member = json_object_get(parsed(out), name);
    return member ? g_strdelimit(arena_defer(test_arena, free, json_dumps(member, JSON_ENCODE_ANY)), "\"", '\'')
                  : "absent";
}

UNIT(commas_come_between_values_and_nowhere_else) {
    GString *out = arena_string(test_arena);
    json_write_open(out, '{');
    json_write_open(json_write_key(out, "list"), '[');
    json_write_text(out, "[");
    json_write_int(out, 0);
    json_write_int(out, INT64_MIN);
    json_write_open(out, '{');
    json_write_close(out, '}');
    json_write_bool(out, false);
    json_write_close(out, ']');
    json_write_id(json_write_key(out, "id"), UINT64_MAX);
    json_write_null(json_write_key(out, "none"));
    json_write_close(out, '}');
    ck_assert_str_eq(
        out->str, "{\"list\":[\"[\",0,-9223372036854775808,{},false],\"id\":\"18446744073709551615\",\"none\":null}");
}
END_TEST

UNIT(any_text_reads_back_as_it_was_written_however_the_buffer_grows) {
    GString *text = g_string_append(arena_string(test_arena), "Grüße 茶 🫖 ");
    for (int i = 0; i < 400; i++) {
        g_autoptr(GString) out = g_string_new(NULL);
        json_write_text(out, g_string_append_c(text, (char)(1 + i % 127))->str);
        ck_assert_str_eq(json_string_value(parsed(out)), text->str);
    }
}
END_TEST

UNIT(a_field_is_shown_by_its_type_and_name) {
    Order *order = NEW(Order, .id = INT64_MAX, .status = ORDER__STATUS__PENDING_PAYMENT, .total = 9007199254740991,
                       .created_at = 1500, .metadata = BYTES("{\"a\":1}", 7));
    PB_ADD(test_arena, order, shipments, NEW(Shipment, .id = "1"));
    ck_assert_str_eq(shown(order, FOR_EVERYONE, "id"), "'9223372036854775807'");
    ck_assert_str_eq(shown(order, FOR_EVERYONE, "status"), "'pending_payment'");
    ck_assert_str_eq(shown(order, FOR_EVERYONE, "total"), "9007199254740991");
    ck_assert_str_eq(shown(order, FOR_EVERYONE, "created_at"), "'1970-01-01T00:00:01.500Z'");
    ck_assert_str_eq(shown(order, FOR_EVERYONE, "metadata"), "{'a': 1}");
    ck_assert_str_eq(shown(order, FOR_EVERYONE, "shipments"),
                     "[{'id': '1', 'carrier': null, 'tracking_number': null, 'lines': [], 'shipped_at': null}]");
    ck_assert_str_eq(shown(NEW(Sku, .pay_window = MINUTES(2)), FOR_EVERYONE, "pay_window"), "'2m'");
}
END_TEST

UNIT(what_is_unset_is_null_but_zero_is_a_number) {
    const char *const unset[] = {"id", "note", "paid_at", "cancel_reason", "shipping_address"};
    for (size_t i = 0; i < G_N_ELEMENTS(unset); i++)
        ck_assert_str_eq(shown(NEW(Order), FOR_EVERYONE, unset[i]), "null");
    ck_assert_str_eq(shown(NEW(Order), FOR_EVERYONE, "total"), "0");
    ck_assert_str_eq(shown(NEW(Order), FOR_EVERYONE, "metadata"), "{}");
    ck_assert_str_eq(shown(NEW(Sku), FOR_EVERYONE, "limit_per_buyer"), "null");
}
END_TEST

UNIT(each_audience_sees_only_its_fields_at_any_depth) {
    Sku *sku = NEW(Sku, .sold = 7, .number = 9);
    ck_assert_str_eq(shown(sku, FOR_EVERYONE, "sold"), "absent");
    ck_assert_str_eq(shown(sku, FOR_STAFF, "sold"), "7");
    ck_assert_str_eq(shown(sku, FOR_STAFF, "number"), "absent");
    const SkuList *list = NEW(SkuList, .data = &sku, .n_data = 1);
    ck_assert(!strstr(shown(list, FOR_EVERYONE, "data"), "'sold'") && strstr(shown(list, FOR_STAFF, "data"), "'sold'"));
}
END_TEST

UNIT(text_that_is_not_utf8_is_found_at_any_depth) {
    Line *line = NEW(Line, .title = "茶");
    const Answer *answer = pb_choose(NEW(Answer), NEW(Order, .lines = &line, .n_lines = 1));
    ck_assert(pb_is_valid(answer));
    line->title = "\xe8\x8c";
    ck_assert(!pb_is_valid(answer));
}
END_TEST
