/* RFC 4648's alphabet for URLs, without padding. */
#pragma once

#include "common/base/arena.h"
#include "common/base/bytes.h"

#define BASE64URL_DIGITS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-_"

/* Returns `out`. */
GString *base64url_append(GString *out, bytes data);
/* Skips characters that are no digits. A NUL follows the result. */
bytes base64url_decode(struct arena *arena, const char *text, size_t length);
