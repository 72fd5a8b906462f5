/* A shadow deployment runs on the live one's Postgres and NATS servers with the same URLs, and shares no data with it.
 */
#pragma once

#include "common/base/settings.h"

extern const struct setting shadow_settings[];

bool shadow_is_on(void);
