/* Shows a message as JSON, by the conventions in proto/README.md. */
#pragma once

#include <glib.h>

/* The first field number that an audience may not see. */
enum audience {
    FOR_EVERYONE = 50,
    FOR_STAFF = 100,
    FOR_DEBUGGING = 1 << 29, /* without those conventions: it trusts no value, and bytes are in hexadecimal */
    FOR_OTLP,                /* the same, but names are in camel case and all 64-bit numbers are text */
};

void pb_write_json(GString *out, const void *message, enum audience audience);
