/* The lines of an order, as order and inventory both see them. */
#pragma once

#include "common/domain/messages.h"

/* Whether there are 1 to MAX_LINES lines, each of a different SKU, with quantities and amounts in range. */
bool lines_are_valid(Line *const *lines, size_t count);
/* False if it is more than MONEY_MAX. */
MUST_CHECK bool lines_subtotal(Line *const *lines, size_t count, int64_t *subtotal);
/* NULL if no line has that SKU. */
Line *lines_find(Line *const *lines, size_t count, const char *sku);
