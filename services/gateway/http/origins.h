/* ORDERLY_ALLOWED_ORIGINS: which pages may call the gateway, and where buyers may be sent back to. */
#pragma once

#include "common/http/server.h"

/* In lower case; it may end in a slash. */
bool is_origin(const char *text);

MUST_CHECK bool origins_load(const char *list, struct error *err);
/* The home page of the first, or "". */
const char *origins_first(struct arena *arena);
bool origins_allow_url(const char *url);
/* Adds the CORS headers, if the request comes from an allowed origin. */
void origins_add_headers(struct http_request *http, bool is_preflight);
