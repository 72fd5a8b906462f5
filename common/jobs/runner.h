/* The thread that calls providers. It leases the rows that are due, makes their calls, many at once and outside any
 * transaction, and records the results. */
#pragma once

#include "common/service/service.h"

extern const struct setting caller_settings[];

void caller_start(struct service *service);
/* Has it look for due rows now rather than at its next poll. Any thread may call it. */
void caller_wake(void);
