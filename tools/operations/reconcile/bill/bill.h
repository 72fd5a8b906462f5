/* A provider's list of one day's money, read as a stream of rows. */
#pragma once

#include "common/base/arena.h"
#include "services/payment-callback/providers/bill_format.h"

/* How far a provider's clock may be from ours, and a row from its bill's day. */
#define CLOCK_MARGIN MINUTES(5)

/* In one currency. */
struct bill_total {
    char currency[4];
    int64_t moved[MOVEMENT_OTHER], fees;
};

struct bill_totals {
    struct bill_total of[64];
    size_t count;
    bool lacks_fees;
};

struct bill {
    const struct bill_format *format;
    int64_t day;           /* when it began. If 0, the first row sets it */
    unsigned decimal_mark; /* by --decimal, or 0 */
    /* The row lasts only for the call, and is not to be trusted until the whole bill has been read. */
    void (*take)(const struct bill_row *row, void *context);
    void *context;

    int64_t rows, latest_at;
    struct bill_totals totals;
};

/* Reads CSV, a ZIP of CSV files, or the format's JSON, from the start of a regular file. */
MUST_CHECK bool bill_read(struct bill *bill, FILE *file, struct error *err);
