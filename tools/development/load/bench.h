/* A whole run: stock, offer the load, check the stock. */
#pragma once

#include "tools/development/load/knee.h"
#include "tools/development/load/shop.h"
#include "tools/development/load/stage.h"

struct bench_plan {
    struct load load; /* of a ramp, its first stage */
    bool is_ramp;
    int sku_count;
    int64_t pay_window;
    const char *admin_url, *admin_token;
    LIST(const char *) gateway_urls;
    struct token_terms tokens; /* only the secret, issuer and audience */
    bool is_local;             /* a stack of `orderly up`, which need not be a shadow */
};

struct bench_result {
    const struct bench_plan *plan;
    const char *name; /* begins the names of its SKUs and buyers */
    LIST(struct stage *) stages;
    struct knee knee; /* of a ramp */
    struct stock_check counts;
    const char *stock_fault; /* NULL if they agree */
};

/* False if no load could be offered. */
MUST_CHECK bool bench_run(struct arena *arena, const struct bench_plan *plan, struct bench_result *result,
                          struct error *err);
