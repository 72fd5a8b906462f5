/* One table for each lane. */
#pragma once

#include "common/messaging/handlers.h"

extern const struct handler_table order_placement_handlers, order_poll_handlers, order_check_handlers;
/* What inventory, payment and timeout report. */
extern const struct handler_table order_saga_handlers;
/* What buyers and staff ask for, and wait for. */
extern const struct handler_table order_change_handlers, order_read_handlers;

/* These two are timed. The first rejects overdue orders that nobody asked about, and prunes. */
void order_housekeeping(struct batch *batch);
void order_publish_events(struct batch *batch);
