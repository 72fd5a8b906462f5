/* During a rolling upgrade, what the older release would ignore or drop is refused. */
#pragma once

#include "common/http/router.h"
#include "services/gateway/http/request.h"

bool is_upgrading(const struct gateway *gateway);
/* Whether it changes something by a route or a member that 1.0.0 lacks. */
bool is_new_in_this_release(const struct http_route *route, bytes body);
