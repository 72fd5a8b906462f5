/* A provider's list of one day's money, read as a stream of rows. */
#pragma once

#include "common/base/arena.h"
#include "common/base/clock.h"

#include <stdio.h>

/* How far a provider's clock may be from ours, and a row from its bill's day. */
#define CLOCK_MARGIN MINUTES(5)

enum movement { MOVEMENT_CHARGE, MOVEMENT_REFUND, MOVEMENT_BOUNCE, MOVEMENT_OTHER };

/* Text is never NULL; what the bill does not say is "". */
struct bill_row {
    size_t number;
    enum movement movement;
    const char *payment_id, *refund_id; /* ours */
    const char *reference;              /* the provider's id of the charge */
    const char *source;                 /* its id of this movement, where it has one */
    int64_t amount;                     /* never negative */
    const char *currency;
    int64_t at;
};

struct bill_kind {
    const char *name;
    int utc_offset_hours;
    bool lacks_our_ids;        /* so its rows go by their reference */
    bool lists_failed_refunds; /* it lists a refund when it accepts it */
    const struct layout *layout;
};

/* Any name but those of the built-in providers gives the generic kind. */
const struct bill_kind *bill_kind_named(const char *name);
/* When that day of the provider's calendar began. */
int64_t bill_day_of(const struct bill_kind *kind, int64_t time);
/* As YYYY-MM-DD. */
struct short_text bill_date_of(const struct bill_kind *kind, int64_t time);

struct bill {
    const struct bill_kind *kind;
    int64_t day;           /* when it began. If 0, the first row sets it */
    unsigned decimal_mark; /* by --decimal, or 0 */
    /* The row lasts only for the call, and is not to be trusted until the whole bill has been read. */
    void (*take)(const struct bill_row *row, void *context);
    void *context;

    int64_t rows, latest_at;
};

/* Reads CSV, a ZIP of CSV files, or Stripe's JSON, from the start of a regular file. */
MUST_CHECK bool bill_read(struct bill *bill, FILE *file, struct error *err);
