/* Shows a message as JSON, by the conventions in proto/README.md. */
#pragma once

#include <glib.h>

/* The first field number that an audience may not see. */
enum audience { FOR_EVERYONE = 50, FOR_STAFF = 100 };

void pb_write_json(GString *out, const void *message, enum audience audience);
