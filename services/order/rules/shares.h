/* How many units of a line have gone where, and what was paid for them. */
#pragma once

#include "common/domain/messages.h"

int64_t units_shipped(const Order *order, const Line *line);
/* Refunds that are still pending count, since they keep their share until they fail. */
int64_t units_refunded(const Order *order, const Line *line);
/* The money of all such refunds, apart from automatic ones. */
int64_t amount_promised(const Order *order);

/* What was paid for `quantity` more units of the line. However an order is split into refunds, these shares add up to
 * exactly its subtotal less its discount. */
int64_t share_of_units(const Order *order, const Line *line, int64_t quantity);
