#pragma once

#include "common/base/arena.h"

/* Leaves *token as it is if the gateway accepts it, and otherwise makes one with every scope under that name. */
MUST_CHECK bool staff_token_ensure(struct arena *arena, const char *name, const char **token, struct error *err);
