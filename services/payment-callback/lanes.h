/* The handlers of the service's lanes. */
#pragma once

#include "common/batch.h"

/* OpenAttempt, CloseAttempt, SendRefund and RaiseException. They store what is to be done; the caller does it. */
void commands_handle(struct batch *batch);
/* ListProviders, ListExceptions and ResolveException. */
void questions_answer(struct batch *batch);
/* Prunes old callbacks, and notices work that nobody is doing. */
void housekeeping_run(struct batch *batch);
