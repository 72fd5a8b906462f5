/* One HTTP request at a time, for the commands that talk to a stack. */
#pragma once

#include "common/base/arena.h"

struct http_call {
    const char *method;
    const char *url;
    const char *token; /* optional, as are the next two */
    const char *idempotency_key;
    const char *json;
    int64_t timeout;
};

struct http_reply {
    long status;
    const char *body; /* in the arena */
};

/* False only if no whole answer came. */
MUST_CHECK bool http_send(struct arena *arena, const struct http_call *call, struct http_reply *reply,
                          struct error *err);
