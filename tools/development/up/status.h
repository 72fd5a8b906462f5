#pragma once

#include "tools/development/up/stack.h"

/* Whether the stack is ready. Replaces *status with its status object, or with NULL if there is nothing to show. */
MUST_CHECK bool status_read(const char *dir, json_t **status, struct error *err);
