/* The gateway's HTTP server and routes in this process, on a loopback port of its own. Every token is good, and every
 * service answers "not found". */
#pragma once

#include "tests/unit/fuzz/fuzz.h"

/* `head` is a request line and headers, separated by \n; Content-Length is added. Paths under /admin go to the staff's
 * routes. Aborts on a 500, on a JSON response that is not JSON, and if a service is sent text that is not UTF-8. */
void gateway_is_asked(const char *head, bytes body);
