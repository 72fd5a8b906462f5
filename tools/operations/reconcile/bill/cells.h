/* The cells of a CSV bill, as delivered or as a spreadsheet wrote them again. Readers return NULL, or a complaint that
 * follows the quoted cell in a sentence. */
#pragma once

#include "tools/operations/reconcile/bill/reading.h"
#include "tools/operations/sheet/numbers.h"

/* Without the marks that keep a spreadsheet from reading it as a number. */
const char *cell_unwrapped(struct arena *arena, const char *cell);

/* What one column's ids have shown so far. Starts as {0}. */
struct id_evidence {
    size_t lost_digits;
    bool keeps_all_digits;
};
const char *cell_check_id(struct id_evidence *evidence, const char *cell);
/* For ids that are too short for one alone to prove it. */
bool ids_are_rounded(const struct id_evidence *evidence);
#define ROUNDING_ADVICE "Use the file as it was delivered, or import the column as text"

const char *cell_read_time(const struct bill *bill, const char *cell, int64_t *time);
/* Providers disagree on the sign of a refund, so it is dropped. */
const char *cell_read_amount(struct arena *arena, const struct bill_format *format, const struct number_style *style,
                             const char *cell, struct bill_row *row);
