#include "common/domain/sku_terms.h"

#include "common/domain/limits.h"
#include "common/domain/money.h"

/* Inventory's save_terms.sql takes them in this order. */
const struct sku_term sku_terms[] = {
    {"title", TERM_TEXT, .is_required = true, .max = MAX_TITLE_LENGTH},
    {"price", TERM_MONEY, .is_required = true, .max = MONEY_MAX},
    {"currency", TERM_CURRENCY, .is_required = true, .max = MAX_NAME_LENGTH},
    {"seller", TERM_TEXT, .max = MAX_NAME_LENGTH},
    {"limit_per_buyer", TERM_COUNT, .min = 1, .max = MAX_STOCK,
     .if_zero = "would let nobody buy. Leave the cell empty for no limit"},
    {"one_unpaid_order", TERM_SWITCH},
    {"sale_starts_at", TERM_TIME},
    {"sale_ends_at", TERM_TIME, .after = "sale_starts_at"},
    {"paused", TERM_SWITCH},
    {"pay_window", TERM_DURATION, .min = MIN_PAY_WINDOW, .max = MAX_PAY_WINDOW, .sql_name = "pay_window_ms"},
    {"hidden", TERM_SWITCH, .stays_if_absent = true},
    {0},
};

struct term_value sku_term_get(const Sku *sku, const char *name) {
    const ProtobufCFieldDescriptor *field = protobuf_c_message_descriptor_get_field_by_name(&sku__descriptor, name);
    if (field->type == PROTOBUF_C_TYPE_STRING)
        return (struct term_value){.text = G_STRUCT_MEMBER(const char *, sku, field->offset)};
    if (field->type == PROTOBUF_C_TYPE_BOOL)
        return (struct term_value){.number = G_STRUCT_MEMBER(protobuf_c_boolean, sku, field->offset)};
    return (struct term_value){.number = G_STRUCT_MEMBER(int64_t, sku, field->offset)};
}

void sku_term_set(Sku *sku, const char *name, struct term_value value) {
    const ProtobufCFieldDescriptor *field = protobuf_c_message_descriptor_get_field_by_name(&sku__descriptor, name);
    if (field->type == PROTOBUF_C_TYPE_STRING)
        G_STRUCT_MEMBER(const char *, sku, field->offset) = value.text;
    else if (field->type == PROTOBUF_C_TYPE_BOOL)
        G_STRUCT_MEMBER(protobuf_c_boolean, sku, field->offset) = value.number != 0;
    else
        G_STRUCT_MEMBER(int64_t, sku, field->offset) = value.number;
    if (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF) /* which makes the API show null for 0 */
        G_STRUCT_MEMBER(uint32_t, sku, field->quantifier_offset) = value.number ? field->id : 0;
}

uint64_t sku_fingerprint(struct arena *arena, const Sku *sku) {
    Sku *terms = PB_NEW(arena, Sku, .sku = sku->sku);
    EACH_TERM (term)
        sku_term_set(terms, term->name, sku_term_get(sku, term->name));
    const bytes packed = pb_pack(arena, terms);
    return digest_prefix(digest_of(packed.data, packed.len)) | 1;
}
