/* Makes what a service needs before its migrations can run: its role, its database and its schema. */
#pragma once

#include "common/base/error.h"

#include <stdint.h>

/* Creates what is missing and changes nothing else. The role's name and password are those in `service_url`. */
MUST_CHECK bool provision(const char *admin_url, const char *service_url, const char *schema, int64_t timeout,
                          struct error *err);
