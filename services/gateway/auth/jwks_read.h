/* Getting the text of a JWKS, within bounds of size and time. */
#pragma once

#include "common/base/error.h"

#include <glib.h>

enum { MAX_JWKS_BYTES = 256 * 1024 };

struct jwks_location {
    const char *address; /* a path or a URL */
    const char *ca_file; /* further authorities to trust for a URL, or "" */
};

MUST_CHECK bool jwks_read_file(struct jwks_location location, GString *out, struct error *err);

/* Whether nobody on the way could swap the keys: https, or http on loopback. */
MUST_CHECK bool jwks_check_url(const char *url, struct error *err);
/* Gives up early if the process is stopping. */
MUST_CHECK bool jwks_read_url(struct jwks_location location, GString *out, struct error *err);
