/* The handlers of the service's lanes. */
#pragma once

#include "common/batch.h"

/* What the order service and `orderly reconcile` send. It stores what is to be done, and caller.h does it. */
void commands_handle(struct batch *batch);
/* The gateway's calls about providers, the operators' queue and dead letters. */
void questions_answer(struct batch *batch);
/* Prunes old callbacks, and notices work that nobody is doing. */
void housekeeping_run(struct batch *batch);
