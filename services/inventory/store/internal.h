/* What stock.c and sales.c share. */
#pragma once

#include "services/inventory/store/stock.h"

struct store {
    struct locked_stock *locked;
    GHashTable *wanted_skus, *wanted_sales, *wanted_holders;
    LIST(const Sale *) whole_sales; /* that are wanted with all their SKUs */
    struct db_columns skus, orders, seller_orders, holders, entrants;
};

struct holder holder_from_row(const struct db_rows *row);
/* Makes the offers that the batch has made possible, and saves entries and sales. */
void store_save_sales(struct batch *batch);
