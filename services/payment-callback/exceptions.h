/* The operators' queue. */
#pragma once

#include "common/batch.h"

typedef LIST(const Exception *) exception_list;

/* Queues those that were not queued before. */
void exceptions_raise(struct batch *batch, exception_list exceptions);

/* Each returns the body of the answer. */
const void *exceptions_list(struct batch *batch, const ListExceptions *request);
const void *exceptions_resolve(struct batch *batch, const ResolveException *request, const char *actor);
