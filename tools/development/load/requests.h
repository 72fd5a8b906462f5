/* Writes the HTTP request for a visit's present action. */
#pragma once

#include "tools/development/load/signer.h"
#include "tools/development/load/visit.h"

struct storefront {
    struct pool *pool;
    LIST(struct server *) gateways;
    struct signer *signer;
    const char *sku_prefix; /* followed by a number below sku_count */
    int sku_count;
};

/* Returns the server to send it to, or NULL if the pay_url is of no use. */
struct server *request_write(GString *out, const struct storefront *front, const struct visit *visit,
                             struct error *err);
