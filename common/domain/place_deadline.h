#pragma once

#include "common/base/settings.h"

/* The gateway promises an answer within this time, and the order service holds it to that. */
extern int64_t place_deadline;
extern const struct setting place_deadline_settings[];
