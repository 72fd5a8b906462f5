#pragma once

#include "common/base/error.h"

/* Adds the sample SKUs through the admin API, unless the folder `dir` has had them before.
 * After an ERROR_OUTAGE it may be tried again. */
MUST_CHECK bool demo_add_skus(const char *dir, const char *admin_url, const char *admin_token, struct error *err);
