/* Where each kind of bill keeps what. */
#pragma once

#include "tools/operations/reconcile/bill/bill.h"

enum field {
    FIELD_TYPE,
    FIELD_TIME,
    FIELD_PAYMENT_ID,
    FIELD_REFUND_ID,
    FIELD_REFERENCE,
    FIELD_AMOUNT,
    FIELD_REFUND_AMOUNT,
    FIELD_CURRENCY,
    FIELD_SOURCE, /* the one that a file may leave out */
    FIELD_COUNT,
};

/* How a bill says how many rows it has. */
enum ending {
    ENDING_NONE,
    ENDING_END_ROW,  /* the amount of a row whose type is `end` */
    ENDING_COMMENTS, /* "#交易合计：2笔" and "#退款合计：1笔" */
    ENDING_SUMMARY,  /* a second table, under 总交易单数 */
};

struct layout {
    const char *columns[FIELD_COUNT][3]; /* its names, if the kind has it; in a file with both, the second counts */
    struct {
        const char *word;
        enum movement movement;
    } types[4];
    bool has_further_types;
    bool counts_minor_units;
    const char *currency; /* unless it has a column */
    enum ending ending;
};
