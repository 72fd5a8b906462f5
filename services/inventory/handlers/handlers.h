#pragma once

#include "common/batch.h"

/* The order service's messages: holds, settlements, and the sellers' lists. */
void inventory_handle_queue(struct batch *batch);
/* Staff's changes to SKUs and stock. */
void inventory_handle_changes(struct batch *batch);
void inventory_handle_reads(struct batch *batch);
