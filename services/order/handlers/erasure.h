/* Erases personal data from one page of a buyer's orders; the caller asks again for the next. */
#pragma once

#include "common/messaging/batch.h"

/* The batch's state is the locked orders. */
void lock_for_erasure(struct batch *batch, struct work *work);
void erase_orders(struct batch *batch, const struct work *work);
