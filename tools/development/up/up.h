#pragma once

#include "tools/development/up/plan.h"

/* Starts a local stack and keeps it running. True if it ended because a stop was requested. */
MUST_CHECK bool up_run(struct plan *plan, void (*on_ready)(const struct plan *plan), struct error *err);
