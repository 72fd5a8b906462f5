/* A merchandiser's spreadsheet as the SKUs that the admin API takes, or as a list of what is wrong with it. */
#pragma once

#include "common/domain/sku_terms.h"
#include "common/domain/import/sheet.h"

#include <jansson.h>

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

enum { MAX_FAULTS_LISTED = 100 };

struct catalog_format {
    const char *encoding;
    struct number_style numbers;
    struct time_style times;
};

struct catalog_entry {
    size_t row;
    json_t *sku;
};

/* It lives in its arena. The entries are of use only if there is no fault. */
struct catalog {
    struct arena *arena;
    struct header header;
    LIST(struct catalog_entry) entries;
    LIST(const char *) faults; /* the first MAX_FAULTS_LISTED, as sentences */
    size_t fault_count;
};

struct catalog *catalog_read(struct arena *arena, bytes file, struct catalog_format format);
void catalog_add_fault(struct catalog *catalog, const char *format, ...) PRINTF(2);
