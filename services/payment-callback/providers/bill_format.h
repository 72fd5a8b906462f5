/* A bill is a provider's list of one day's money. Its format says where it keeps what; `orderly reconcile` reads it. */
#pragma once

#include "common/base/clock.h"
#include "common/base/error.h"

#include <stdio.h>

#define BILL_MAX_BYTES (INT64_C(2) << 30)

enum movement {
    MOVEMENT_CHARGE,
    MOVEMENT_REFUND,
    MOVEMENT_BOUNCE,
    MOVEMENT_DISPUTE,
    MOVEMENT_REVERSAL, /* of a dispute */
    MOVEMENT_OTHER,    /* a row of which only the fee counts */
};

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
    int64_t fee;              /* negative if it is given back */
    const char *fee_currency; /* NULL if the fee is not given */
};

enum field {
    FIELD_TYPE,
    FIELD_TIME,
    FIELD_PAYMENT_ID,
    FIELD_REFUND_ID,
    FIELD_REFERENCE,
    FIELD_AMOUNT,
    FIELD_REFUND_AMOUNT,
    FIELD_CURRENCY,
    FIELD_SOURCE, /* a file may leave out this one, and those below */
    FIELD_FEE,
    FIELD_FEE_CURRENCY,
    FIELD_COUNT,
};

/* How a bill says how many rows it has, under the format's `count_names`. */
enum ending {
    ENDING_NONE,
    ENDING_END_ROW,  /* as the amount of a row of that type */
    ENDING_COMMENTS, /* in lines that begin with one of them, and have a number before `count_unit` */
    ENDING_SUMMARY,  /* in that column of a second table */
};

typedef bool bill_row_adder(void *context, const struct bill_row *row, struct error *err);

/* Of CSV, which may be zipped, and in UTF-8, GB18030 or UTF-16. */
struct bill_format {
    const char *name;
    const char *example_file;  /* optional, for messages */
    int utc_offset_hours;      /* of its days and times, from -12 to 14 */
    bool lacks_our_ids;        /* so its rows go by their reference */
    bool lists_failed_refunds; /* it lists a refund when it accepts it */

    const char *columns[FIELD_COUNT][3]; /* its names, if it has the field; in a file with both, the second counts */
    struct {
        const char *word;
        enum movement movement;
    } types[6];
    bool has_further_types;
    bool counts_minor_units;
    bool has_loose_quotes; /* it leaves those in titles as they are */
    const char *currency;  /* unless it has a column */
    enum ending ending;
    const char *count_names[3], *count_unit;

    /* Optional. Reads a file that begins with `{`. */
    bool (*read_json)(FILE *file, bill_row_adder *add, void *context, struct error *err);
};

/* Any name but those of the built-in providers gives the generic format. */
const struct bill_format *bill_format_of(const char *provider);
/* False for a word that the format does not have. */
bool bill_movement_named(const struct bill_format *format, const char *word, enum movement *movement);
/* When that day of the provider's calendar began. */
int64_t bill_day_of(const struct bill_format *format, int64_t time);
/* As YYYY-MM-DD. */
struct short_text bill_date_of(const struct bill_format *format, int64_t time);
