/* Reads all databases by order id, a page at a time, with no snapshot that could hold up a sale. */
#pragma once

#include "tools/operations/reconcile/compare/compare.h"
#include "tools/operations/reconcile/connections.h"

/* It lives in the connections' `page`. */
struct record_page {
    struct arena *arena;
    GHashTable *by_id;
    LIST(struct order_record *) all;
    int64_t orders; /* how many of them have one */
    int64_t now;
};

#define ONE_RANGE(first, last) ((range_list){&(struct id_range){first, last}, 1})

MUST_CHECK bool order_records_measure(const struct connections *connections, int64_t after, struct extent *extent,
                                      struct error *err);
MUST_CHECK bool order_records_read(struct connections *connections, range_list ids, struct record_page *page,
                                   struct error *err);
