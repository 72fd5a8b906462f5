/* What the sample shop needs from a back end. The public port has these routes only under ORDERLY_DEMO. */
#pragma once

#include "services/gateway/router.h"

extern const struct route demo_routes[];
