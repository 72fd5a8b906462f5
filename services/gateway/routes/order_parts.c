#include "common/domain/postal_address.h"
#include "services/gateway/routes/routes.h"

static Units__Origin read_origin(struct input *line) {
    const bool is_stated = input_has(line, "returned"), is_returned = input_bool(line, "returned");
    if (!is_stated)
        return UNITS__ORIGIN__NOT_STATED;
    return is_returned ? UNITS__ORIGIN__SHIPPED : UNITS__ORIGIN__UNSENT;
}

int64_t input_more_units(struct input *line, int64_t earlier) {
    const int64_t sum = earlier + input_int(line, "quantity", REQUIRED, 1, MAX_QUANTITY);
    if (sum > MAX_QUANTITY)
        input_complain(line, "quantity", "takes the lines of this SKU past %d", MAX_QUANTITY);
    return sum;
}

static units_list read_units(struct input *input, enum need need, bool has_origin) {
    struct arena *arena = input->request->arena;
    units_list lines = {0};
    const input_list given = input_objects(input, "lines", need, MAX_LINES);
    EACH (line, given) {
        const char *sku = input_text(*line, "sku", REQUIRED, MAX_SKU_LENGTH);
        const Units__Origin origin = has_origin ? read_origin(*line) : UNITS__ORIGIN__NOT_STATED;
        size_t at = 0;
        while (at < lines.count && (strcmp(lines.at[at]->sku, sku) != 0 || lines.at[at]->origin != origin))
            at++;
        if (at == lines.count)
            LIST_ADD(arena, lines, PB_NEW(arena, Units, .sku = sku, .origin = origin));
        lines.at[at]->quantity = input_more_units(*line, lines.at[at]->quantity);
    }
    return lines;
}

units_list input_lines(struct input *input, enum need need) {
    return read_units(input, need, false);
}

units_list input_refund_lines(struct input *input) {
    return read_units(input, OPTIONAL, true);
}

const char *input_email(struct input *input) {
    const char *email = input_text(input, "email", OPTIONAL, MAX_NAME_LENGTH), *at = strrchr(email, '@');
    if (*email && (!at || at == email || !at[1] || strchr(email, ' ') || !is_buyer_id(email)))
        input_complain(input, "email", "must be an email address");
    return email;
}

Address *input_address(struct input *address) {
    if (!address)
        return NULL;
    Address *read = PB_NEW(address->request->arena, Address);
    EACH_ADDRESS_PART (part)
        *address_part(read, part) = input_text(address, address_part_name(part), OPTIONAL, MAX_NAME_LENGTH);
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
