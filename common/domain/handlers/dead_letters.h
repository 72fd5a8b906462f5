/* What staff ask a service about its own dead letters. */
#pragma once

#include "common/messaging/batch.h"

void answer_dead_letter_call(struct batch *batch, const struct work *work);
