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

/* These two are timed. The first rejects overdue orders that nobody asked about, and prunes. */
void order_keep_house(struct batch *batch);
void order_publish_events(struct batch *batch);
