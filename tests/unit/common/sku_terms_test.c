#include "common/domain/sku_terms.h"
#include "tests/support/unit.h"

UNIT(every_field_of_a_sku_but_its_name_and_counts_is_a_term_of_a_fitting_type) {
    static const char *const others[] = {
        "sku",     "available", "reserved",   "sold", "number",  "version", "counting_earlier_orders", "sale", "sales",
        "on_hand", "shortfall", "counted_at", "gone", "tracked", NULL};
    unsigned count = g_strv_length((char **)others);
    EACH_TERM (term) {
        const ProtobufCFieldDescriptor *field =
            protobuf_c_message_descriptor_get_field_by_name(&sku__descriptor, term->name);
        ck_assert_msg(field && !g_strv_contains(others, term->name), "%s is no term of Sku", term->name);
        const bool is_text = term->kind == TERM_TEXT || term->kind == TERM_CURRENCY;
        const ProtobufCType number = term->kind == TERM_SWITCH ? PROTOBUF_C_TYPE_BOOL : PROTOBUF_C_TYPE_INT64;
        ck_assert_int_eq(field->type, is_text ? PROTOBUF_C_TYPE_STRING : number);
        count++;
    }
    ck_assert_uint_eq(count, sku__descriptor.n_fields);
}
END_TEST

UNIT(a_limit_of_zero_is_unset) {
    Sku *sku = PB_NEW(test_arena, Sku);
    sku_term_set(sku, "limit_per_buyer", (struct term_value){.number = 2});
    ck_assert(sku->limit_case == SKU__LIMIT_LIMIT_PER_BUYER && sku->limit_per_buyer == 2);
    sku_term_set(sku, "limit_per_buyer", (struct term_value){0});
    ck_assert(sku->limit_case == SKU__LIMIT__NOT_SET && sku_term_get(sku, "limit_per_buyer").number == 0);
}
END_TEST
