/* One table for each lane. */
#pragma once

#include "common/messaging/handlers.h"

/* The order service's messages: holds, settlements, and the sellers' lists. */
extern const struct handler_table inventory_queue_handlers;
/* Staff's changes to SKUs and stock. */
extern const struct handler_table inventory_change_handlers;
extern const struct handler_table inventory_read_handlers;
