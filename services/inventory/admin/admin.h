/* What tools may do with the inventory service's schema. */
#pragma once

#include "common/postgres/keys.h"

extern const struct db_schema inventory_schema;

struct stock_sums {
    const char *sku;
    int64_t available, reserved, sold; /* its counts */
    int64_t stocked;                   /* by its ledger */
    int64_t held, kept;                /* by its holds and offers */
    int64_t overdue;                   /* offers that should have lapsed an hour ago */
};
typedef LIST(struct stock_sums) stock_sums_list;

struct held_line {
    const char *sku, *buyer, *state;
    int64_t quantity, restocked;
    bool uses_allowance; /* it counts towards a SKU's limit_per_buyer */
    uint64_t order_id;
};
typedef LIST(struct held_line) hold_list;

struct purged_order {
    uint64_t order_id;
    text_list sellers; /* may be empty if the order was gone already */
};
typedef LIST(struct purged_order) purged_order_list;

/* These leave the transaction open. */

/* Those SKUs after `after` whose sums disagree. Reads all holds. Raises *skus to the number of SKUs after `after`. */
stock_sums_list inventory_find_uneven(struct db *db, const char *after, int64_t limit, int64_t *skus);
struct extent inventory_measure(struct db *db, int64_t after_order, int64_t rows);
hold_list inventory_export(struct db *db, range_list orders);
/* Keeps the holds that are open, or that count towards a buyer's limit. */
void inventory_purge(struct db *db, purged_order_list orders);
