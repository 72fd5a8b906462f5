/* Finds the row that names the columns, and with it the file's delimiter. */
#pragma once

#include "common/domain/sku_terms.h"
#include "tools/operations/sheet/sheet.h"

struct column {
    const struct sku_term *term;
    bool is_present;
    size_t position;
};
typedef LIST(struct column) column_list;

struct header {
    const struct sheet_row *row;
    column_list columns;
    LIST(const char *) ignored; /* the names of other columns */
};

/* Beside a SKU's terms, a file has these two. */
extern const struct sku_term sku_column, stock_column;
/* All that a file may have, the required ones first. */
column_list known_columns(struct arena *arena);

/* Splits the text into `sheet`. Fails if a column is missing, repeated or looks misspelt. */
MUST_CHECK bool header_find(struct arena *arena, const char *text, struct sheet *sheet, struct header *header,
                            struct error *err);
/* "" if the file has no such column. */
const char *header_cell(const struct header *header, const struct sheet_row *row, const char *name);
