/* How each program of a local stack is run. These add children to the supervisor, and start none. */
#pragma once

#include "tools/development/up/plan.h"
#include "tools/development/up/supervisor.h"

#define NATS_STORE "nats"

/* The replicas of the five services, and the sandbox provider. */
MUST_CHECK bool services_add(const struct plan *plan, struct supervisor *supervisor, struct error *err);
MUST_CHECK bool broker_add(const struct plan *plan, struct supervisor *supervisor, struct error *err);
/* A server for each order database. Also creates their clusters, the first time. */
MUST_CHECK bool postgres_add(const struct plan *plan, struct supervisor *supervisor, struct error *err);
