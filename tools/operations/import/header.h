/* Finds the row that names the columns, and with it the file's delimiter. */
#pragma once

#include "tools/operations/sheet/sheet.h"

enum column {
    COLUMN_SKU,
    COLUMN_TITLE,
    COLUMN_PRICE,
    COLUMN_CURRENCY,
    COLUMN_STOCK,
    COLUMN_SELLER,
    COLUMN_LIMIT_PER_BUYER,
    COLUMN_ONE_UNPAID_ORDER,
    COLUMN_SALE_STARTS_AT,
    COLUMN_SALE_ENDS_AT,
    COLUMN_PAUSED,
    COLUMN_PAY_WINDOW,
    COLUMN_COUNT,
    FIRST_OPTIONAL_COLUMN = COLUMN_SELLER,
};

/* They are also the API's names. */
extern const char *const column_names[COLUMN_COUNT];

struct header {
    const struct sheet_row *row;
    bool has[COLUMN_COUNT];
    size_t position[COLUMN_COUNT];
    LIST(const char *) ignored; /* the names of other columns */
};

/* Splits the text into `sheet`. Fails if a column is missing, repeated or looks misspelt. */
MUST_CHECK bool header_find(struct arena *arena, const char *text, struct sheet *sheet, struct header *header,
                            struct error *err);
/* "" if the file has no such column. */
const char *header_cell(const struct header *header, const struct sheet_row *row, enum column column);
