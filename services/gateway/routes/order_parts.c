#include "services/gateway/routes/routes.h"

units_list input_lines(struct input *input, enum need need) {
    struct arena *arena = input->request->arena;
    units_list lines = {0};
    const input_list given = input_objects(input, "lines", need, MAX_LINES);
    EACH (line, given) {
        const char *sku = input_text(*line, "sku", REQUIRED, MAX_SKU_LENGTH);
        size_t at = 0;
        while (at < lines.count && strcmp(lines.at[at]->sku, sku) != 0)
            at++;
        if (at == lines.count)
            LIST_ADD(arena, lines, PB_NEW(arena, Units, .sku = sku));
        lines.at[at]->quantity += input_int(*line, "quantity", REQUIRED, 1, MAX_QUANTITY);
        if (lines.at[at]->quantity > MAX_QUANTITY)
            input_complain(*line, "quantity", "takes the lines of this SKU past %d", MAX_QUANTITY);
    }
    return lines;
}

Address *input_address(struct input *address) {
    if (!address)
        return NULL;
    Address *read = PB_NEW(address->request->arena, Address);
    for (unsigned i = 0; i < address__descriptor.n_fields; i++) {
        const ProtobufCFieldDescriptor *part = &address__descriptor.fields[i];
        G_STRUCT_MEMBER(const char *, read, part->offset) = input_text(address, part->name, OPTIONAL, MAX_NAME_LENGTH);
    }
    return read;
}

ListOrders *input_order_page(struct input *input) {
    return PB_NEW(input->request->arena, ListOrders, .before = (uint64_t)input_cursor(input),
                  .limit = input_limit(input));
}

uint64_t fingerprint_of(struct arena *arena, const void *message) {
    const bytes packed = pb_pack(arena, message);
    return digest_prefix(digest_of(packed.data, packed.len));
}

void change_order(struct input *input, const void *change, answer_handler *on_answer) {
    struct request *request = input->request;
    const uint64_t id = input_path_id(input);
    forward_to(input, request_home_of_order(request, id),
               pb_choose(PB_NEW(request->arena, ChangeOrder, .order_id = id, .buyer = request->buyer), change),
               on_answer);
}
