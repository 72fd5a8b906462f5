/* What a kind's fetch_bill works with. */
#pragma once

#include "services/payment-callback/providers/bills.h"

struct bill {
    const struct provider *provider;
    const char *date;
    int64_t utc_midnight; /* at which that date begins */
    struct http_client *client;
    FILE *file;
    enum bill_state state;
    char next_part[256]; /* "" at first, and once the bill is whole */
};

/* Streams the reply to the bill's file. */
MUST_CHECK bool bill_fetch_file(struct arena *arena, struct bill *bill, struct http_call request, struct error *err);
/* An error for a reply that brought no bill. It is fatal unless the same request may succeed soon. */
bool bill_refused(const struct http_reply *reply, const char *cause, struct error *err);
