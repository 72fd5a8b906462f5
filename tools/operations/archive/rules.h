/* What may be archived, as a pure function of what the databases say. */
#pragma once

#include "tools/operations/reconcile/compare/compare.h"

enum archive_verdict {
    ARCHIVE_ORDER,
    ARCHIVE_LEFTOVERS, /* the order is gone, and an interrupted run has left its holds or its money */
    KEEP_UNFINISHED,
    KEEP_ACTIVE,      /* something has happened since the cut-off, or is still to happen */
    KEEP_DISAGREEING, /* `orderly reconcile` would report it */
    KEEP_REST,        /* of an order that is gone */
    ARCHIVE_VERDICT_COUNT,
};

/* `is_busy` is the payment service's word: see payment_find_busy. */
enum archive_verdict archive_judge(struct arena *scratch, const struct order_record *record, bool is_busy,
                                   int64_t cutoff);
