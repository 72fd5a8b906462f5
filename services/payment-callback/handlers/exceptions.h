/* The operators' queue. */
#pragma once

#include "common/messaging/batch.h"

typedef LIST(const Exception *) exception_list;

/* Queues those that were not queued before. */
void exceptions_raise(struct batch *batch, exception_list exceptions);

void exceptions_list(struct batch *batch, const struct work *work);
void exceptions_resolve(struct batch *batch, const struct work *work);
