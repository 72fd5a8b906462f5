/* The committed events in one fixed order, which a reader can follow without skipping any. */
#pragma once

#include "common/messaging/batch.h"

/* Gives their place in that order to those that have none yet. */
void events_number(struct db *db);
/* Answers a ListEvents. */
void events_list(struct batch *batch, const struct work *work);
