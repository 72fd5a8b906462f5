/* Fetches a bill from its provider. */
#pragma once

#include "services/payment-callback/providers/provider.h"

enum bill_state {
    BILL_WRITTEN,
    BILL_EMPTY,  /* the provider says that no money moved that day */
    BILL_ABSENT, /* it has none: no money moved, or the bill is not ready yet */
};

/* Writes the bill of `date` (YYYY-MM-DD) to `file` as it was delivered, and flushes it. The file must be empty, and
 * open for reading too, as one from tmpfile() is. A bill that is known not to be ready is an error. */
MUST_CHECK bool bill_download(const struct provider *provider, const char *date, FILE *file, enum bill_state *state,
                              struct error *err);

/* The rest is for a kind's fetch_bill. */
struct bill_download {
    const struct provider *provider;
    const char *date;
    int64_t utc_midnight; /* at which that date begins */
    struct http_client *client;
    FILE *file;
    enum bill_state state;
    char next_part[256]; /* "" at first, and once the bill is whole */
};

/* Streams the reply to the bill's file. */
MUST_CHECK bool bill_fetch_file(struct arena *arena, struct bill_download *bill, struct http_call request,
                                struct error *err);
/* An error for a reply that brought no bill. It is fatal unless the same request may succeed soon. */
bool bill_refused(const struct http_reply *reply, const char *cause, struct error *err);
