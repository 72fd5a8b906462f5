/* Conditional requests. An order's ETag is its version. Any other has two parts: a fingerprint of what staff can edit,
 * which is all that If-Match compares, and one of the whole body. So a sale's changing counts refuse no edit. */
#pragma once

#include "services/gateway/http/input.h"

const char *etag_format(struct arena *arena, uint64_t fingerprint, uint64_t of_body);
/* Whether If-None-Match names it. */
bool etag_is_known(const struct http_request *http, const char *etag);

/* The first part of each ETag in If-Match, and whether that or If-None-Match is `*`. NULL without either. */
Precondition *input_precondition(struct input *input);
