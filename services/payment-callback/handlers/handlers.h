/* The handlers of the service's lanes. */
#pragma once

#include "common/messaging/handlers.h"

/* What the order service and `orderly reconcile` send. It stores what is to be done, and provider_jobs.h does it. */
extern const struct handler_table payment_queue_handlers;
/* The gateway's calls about providers, the operators' queue and dead letters. */
extern const struct handler_table payment_call_handlers;
/* Prunes old callbacks, and notices work that nobody is doing. */
void housekeeping_run(struct batch *batch);
