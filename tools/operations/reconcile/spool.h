/* A bill's rows in a temporary file, to be read back sorted by key once the whole bill has proved valid.
 * The first failure sticks, and spool_check reports it. */
#pragma once

#include "tools/operations/reconcile/bill/bill.h"

struct spool *spool_new(void);
void spool_free(struct spool *spool);

/* Without a row, only the key is added. */
void spool_add(struct spool *spool, const char *key, const struct bill_row *row);
/* The key of the next row, which lasts until that is taken; NULL at the end. Nothing can be added after this. */
const char *spool_peek(struct spool *spool);
/* Its number is 0 if only the key was added. */
struct bill_row spool_take(struct spool *spool, struct arena *arena);
MUST_CHECK bool spool_check(const struct spool *spool, struct error *err);
