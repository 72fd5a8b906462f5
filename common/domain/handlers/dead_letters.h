/* What staff ask a service about its own dead letters. */
#pragma once

#include "common/batch.h"

/* The body of the answer. */
const void *letter_calls_answer(struct batch *batch, const DeadLetterCall *call);
