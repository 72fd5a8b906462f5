/* Removes from the books what is safe in a file.
 *
 * An order goes first, then its money, then its holds. A run that ends in between leaves rows without an order, which
 * the horizon excuses to `orderly reconcile`, and which the next run finds. */
#pragma once

#include "tools/operations/reconcile/books.h"

typedef LIST(const char *) text_list;

struct removal {
    uint64_t order_id;
    int64_t version;               /* 0 if the order is gone already */
    text_list references, sellers; /* each begins with "", so that neither is empty */
};
typedef LIST(struct removal) removal_list;

/* Copies what it needs into the arena. */
struct removal removal_of(struct arena *arena, const struct dossier *dossier);
/* Works in small batches. Adds to `*removed` how many orders went; the others have changed since they were read. */
MUST_CHECK bool removals_apply(struct books *books, removal_list removals, int64_t cutoff, int64_t *removed,
                               struct error *err);

/* The set of those ids whose money forbids their removal. Leaves the payment book's transaction open. */
GHashTable *find_busy_orders(struct books *books, const struct db_columns *ids, int64_t cutoff);
