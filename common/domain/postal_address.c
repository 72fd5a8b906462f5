#include "common/domain/postal_address.h"

const char *address_part_name(Address__Part part) {
    return address__descriptor.fields[part - 1].name;
}

const char **address_part(const Address *address, Address__Part part) {
    return G_STRUCT_MEMBER_P(address, address__descriptor.fields[part - 1].offset);
}

Address__Part *address_given_parts(struct arena *arena, const Address *address, size_t *count) {
    LIST(Address__Part) parts = {0};
    EACH_ADDRESS_PART (part)
        if (address && **address_part(address, part))
            LIST_ADD(arena, parts, part);
    *count = parts.count;
    return parts.at;
}
