/* The check of one provider's bill. fetch.c gets the bill into a spool, and check_bill.c compares it. */
#pragma once

#include "tools/operations/reconcile/reconciliation.h"

struct spool *spool_new(void);
void spool_free(struct spool *spool);

/* Without a row, only the key is added. */
void spool_add(struct spool *spool, const char *key, const struct bill_row *row);
/* The key of the next row, which lasts until that is taken; NULL at the end. Nothing can be added after this. */
const char *spool_peek(struct spool *spool);
/* Its number is 0 if only the key was added. */
struct bill_row spool_take(struct spool *spool, struct arena *arena);
MUST_CHECK bool spool_check(const struct spool *spool, struct error *err);

struct bill_check {
    struct reconciliation *run;
    const struct bill_request *request;
    const struct connection *payment;
    struct arena *page;
    struct spool *spool;
    struct bill bill;
    bool is_absent; /* the provider has none, which can also mean "not yet" */
    struct bill_review review;
    struct findings findings;
};

/* What a bill's rows and the booked money are brought together by. */
static inline const char *group_key(const struct bill_format *format, const char *payment_id, const char *reference) {
    return format->lacks_our_ids ? reference : payment_id;
}

/* Reads the bill, from its provider or from a file, and begins the review. */
MUST_CHECK bool bill_fetch(struct bill_check *check, struct error *err);
