/* One handler for each lane. */
#pragma once

#include "common/batch.h"

void order_handle_placements(struct batch *batch);
void order_handle_polls(struct batch *batch);
void order_handle_checks(struct batch *batch);
/* What inventory, payment and timeout report. */
void order_handle_saga(struct batch *batch);
/* What buyers and staff ask for, and wait for. */
void order_handle_changes(struct batch *batch);
void order_handle_reads(struct batch *batch);
/* Timed: rejects overdue orders that nobody asked about, and prunes. */
void order_keep_house(struct batch *batch);

/* Whether the order exists for that buyer, or for staff if `buyer` is empty. Accepts NULL. */
bool order_is_visible_to(const Order *order, const char *buyer);
Problem *no_such_order(struct arena *arena);
