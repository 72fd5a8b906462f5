/* The providers of a local stack: those that `orderly up` was given, and the sandbox. The stack keeps their settings,
 * so that commands in another terminal reach the same ones. */
#pragma once

#include "tools/development/up/plan.h"

/* A new object of names and values. */
json_t *provider_settings_of_stack(const struct plan *plan);
/* Whether the environment sets up any provider. */
bool provider_settings_are_given(void);
