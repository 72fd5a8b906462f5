/* A whole run: stock, offer the load, check the stock. */
#pragma once

#include "tools/development/load/knee.h"
#include "tools/development/load/stage.h"
#include "tools/development/load/stock_check.h"
#include "tools/operations/admin_api.h"

struct bench_plan {
    struct load load; /* of a ramp, its first stage */
    bool is_ramp;
    int sku_count;
    int64_t pay_window;
    struct admin_api admin;
    const char *earlier_run; /* whose sale and buyers it uses, or NULL */
    LIST(const char *) gateway_urls;
    struct jwt_key buyer_key;
    const char *quote_secret;
    bool is_local; /* a stack of `orderly up`, which need not be a shadow */

    /* Set by bench_run: */
    const char *prefix; /* of the names of its SKUs and buyers */
    int64_t stock;      /* of each SKU */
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
MUST_CHECK bool bench_run(struct arena *arena, struct bench_plan *plan, struct bench_result *result, struct error *err);

/* Makes sure of the deployment, stocks the run's own SKUs, and checks that each buyers' gateway shows them. */
MUST_CHECK bool shop_prepare(const struct bench_plan *plan, struct error *err);
/* Fills in available, reserved and sold. */
MUST_CHECK bool shop_count(const struct bench_plan *plan, struct stock_check *counts, struct error *err);

/* A run's figures as text, as JSON and as a web page. */
enum { REPORT_COLUMNS = 8 };

struct report_row {
    const char *cells[REPORT_COLUMNS];
};

/* What the text and the page both say. */
struct summary {
    const char *title;
    LIST(struct report_row) rows; /* the first is the heading */
    LIST(const char *) findings;
};

struct summary report_summarize(struct arena *arena, const struct bench_result *result);
const char *report_text(struct arena *arena, const struct bench_result *result);
const char *report_json(struct arena *arena, const struct bench_result *result);
const char *report_html(struct arena *arena, const struct bench_result *result);
