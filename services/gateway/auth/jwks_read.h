/* Getting the text of a JWKS, within bounds of size and time. */
#pragma once

#include "common/error.h"

#include <glib.h>

enum { MAX_JWKS_BYTES = 256 * 1024 };

MUST_CHECK bool jwks_read_file(const char *path, GString *out, struct error *err);

/* Whether nobody on the way could swap the keys: https, or http on loopback. */
MUST_CHECK bool jwks_check_url(const char *url, struct error *err);
/* Gives up early if the process is stopping. */
MUST_CHECK bool jwks_read_url(const char *url, GString *out, struct error *err);
