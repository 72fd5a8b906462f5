/* Gets a bill, from its provider or from a file, into a spool. */
#pragma once

#include "tools/operations/reconcile/reconciliation.h"
#include "tools/operations/reconcile/spool.h"

struct fetched {
    int64_t day, rows;
    int64_t latest_at;      /* of its rows */
    int64_t complete_until; /* it lists all money that was booked before this */
    bool is_absent;         /* the provider has none, which can also mean "not yet" */
};

/* What a bill's rows and the booked money are brought together by. */
const char *group_key(const struct bill_format *format, const char *payment_id, const char *reference);

MUST_CHECK bool bill_fetch(const struct connection *payments, const struct bill_request *request, struct spool *spool,
                           struct fetched *fetched, struct error *err);
