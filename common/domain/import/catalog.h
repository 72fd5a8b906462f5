/* A merchandiser's spreadsheet as the SKUs that the admin API takes, or as a list of what is wrong with it. */
#pragma once

#include "common/domain/import/sheet.h"
#include "common/domain/sku_terms.h"

#include <jansson.h>

struct column {
    const struct sku_term *term;
    bool is_present;
    size_t position;
};
typedef LIST(struct column) column_list;

enum { MAX_NAMED_COLUMNS = 16, MAX_OPTIONS = 3 };

/* A column of ours, under the name that a file has for it. */
struct column_name {
    const char *ours, *written;
};

/* How one kind of file is laid out. */
struct layout {
    const char *name;
    const char *marks[3];             /* columns that tell it from the others */
    struct column_name columns[6];    /* the only ones that are read; without any, the file has our own names */
    const char *product;              /* a column that a product's rows share, of which only the first has a title */
    const char *options[MAX_OPTIONS]; /* columns that tell its variants apart */
    const char *no_option;            /* what the first holds if there are no variants */
    struct column_name skipped[5]; /* here: a column, and a value in it that marks a row as no SKU. NULL is any value */
};
/* Ends in Orderly's own, which has no marks. */
extern const struct layout layouts[];

struct catalog_format {
    const char *encoding;
    struct number_style numbers;
    struct time_style times;
    const char *currency; /* for a file without that column; may be NULL */
    struct column_name columns[MAX_NAMED_COLUMNS + 1];
};

/* The options of `orderly sku import`, each NULL or "" if it is not given. */
struct format_options {
    const char *encoding, *decimal, *date_order, *timezone, *currency;
    char *const *columns;
};
MUST_CHECK bool catalog_format_read(struct arena *arena, struct format_options options, struct catalog_format *format,
                                    struct error *err);

struct header {
    const struct sheet_row *row;
    const struct layout *layout;
    const struct catalog_format *format;
    column_list columns;
    LIST(const char *) ignored; /* the names of other columns */
};

/* Beside a SKU's terms, a file has these. */
extern const struct sku_term sku_column, stock_column, on_hand_column;
/* All that a file may have, the required ones first. */
column_list known_columns(struct arena *arena);

/* Splits the text into `sheet`. Fails if a column is missing, repeated or looks misspelt. */
MUST_CHECK bool header_find(struct arena *arena, const char *text, const struct catalog_format *format,
                            struct sheet *sheet, struct header *header, struct error *err);
bool header_has(const struct header *header, const char *name);
/* "" if the file has no such column. The second goes by the file's own name for it. */
const char *header_cell(const struct header *header, const struct sheet_row *row, const char *name);
const char *header_written_cell(const struct header *header, const struct sheet_row *row, const char *written);

enum { MAX_FAULTS_LISTED = 100 };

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
    size_t skipped; /* rows of another system's file that are no SKU */
    struct catalog_format format;
};

struct catalog *catalog_read(struct arena *arena, bytes file, struct catalog_format format);
void catalog_add_fault(struct catalog *catalog, const char *format, ...) PRINTF(2);
