/* Reads all books by order id, a page at a time, with no snapshot that could hold up a sale. */
#pragma once

#include "tools/operations/reconcile/books.h"

/* It lives in the books' `page`. */
struct dossiers {
    struct arena *arena;
    GHashTable *by_id;
    LIST(struct dossier *) all;
    int64_t orders; /* how many of them have one */
    int64_t now;
};

struct extent {
    int64_t page_end, newest; /* 0 if nothing follows */
};

MUST_CHECK bool dossiers_measure(const struct books *books, int64_t after, struct extent *extent, struct error *err);
void dossiers_add_range(struct books *books, struct db_columns *ranges, uint64_t first, uint64_t last);
MUST_CHECK bool dossiers_read(struct books *books, const struct db_columns *ranges, struct dossiers *page,
                              struct error *err);
