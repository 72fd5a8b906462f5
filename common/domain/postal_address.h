/* The parts of a postal address, by their numbers. */
#pragma once

#include "common/domain/messages.h"

#define EACH_ADDRESS_PART(part)                                                                                        \
    for (Address__Part part = 1; (part) <= address__descriptor.n_fields; (part)++) /* NOLINT */

const char *address_part_name(Address__Part part);
const char **address_part(const Address *address, Address__Part part);

/* Those that are not empty. Accepts NULL. */
Address__Part *address_given_parts(struct arena *arena, const Address *address, size_t *count);
