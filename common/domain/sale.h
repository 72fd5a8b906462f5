/* Whether a SKU can be bought at all. Inventory decides by these; the gateway uses them to spare it hopeless requests.
 */
#pragma once

#include "common/domain/messages.h"

/* not_on_sale, or NULL. */
Problem *sale_check_open(struct arena *arena, const Sku *sku, int64_t now);
/* sold_out, or NULL. */
Problem *sale_check_stock(struct arena *arena, const Sku *sku, int64_t quantity);
