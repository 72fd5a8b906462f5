/* The console's files, on the admin port. They hold no data, so they need no token. */
#pragma once

#include "services/gateway/http/dispatch.h"

extern const struct route console_routes[];
