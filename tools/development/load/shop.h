/* The staff's side of a run: making sure of the deployment, stocking the run's own SKUs, and counting them after. */
#pragma once

#include "common/base/arena.h"
#include "tools/development/load/stock_check.h"

struct shop {
    const char *admin_url, *admin_token;
    const char *sku_prefix;
    int sku_count;
    int64_t stock; /* of each SKU */
    int64_t pay_window;
};

/* Only reads. */
MUST_CHECK bool shop_require_shadow(const struct shop *shop, struct error *err);
MUST_CHECK bool shop_stock(const struct shop *shop, struct error *err);
/* Whether that buyers' gateway shows the SKUs just stocked, and so belongs to the same deployment. Only reads. */
MUST_CHECK bool shop_require_gateway(const struct shop *shop, const char *url, struct error *err);
/* Fills in available, reserved and sold. */
MUST_CHECK bool shop_count(const struct shop *shop, struct stock_check *counts, struct error *err);
