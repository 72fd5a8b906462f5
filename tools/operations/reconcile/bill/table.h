/* Turns the rows of a CSV bill into bill rows, and makes sure that none is missing. */
#pragma once

#include "tools/operations/reconcile/bill/cells.h"
#include "tools/operations/sheet/sheet.h"

struct table {
    struct bill *bill;
    struct arena arena; /* of one row */
    size_t rows_above_header;
    struct number_style numbers;

    bool has_header;
    size_t width, position[FIELD_COUNT];
    struct id_evidence ids[FIELD_COUNT];
    int64_t listed, declared;
    bool has_ending, is_summary_next;
    size_t count_position, last_width;
    bool has_fault; /* told at the next row: if there is none, the truth is that the file was cut there */
    struct error fault;
};

/* SIZE_MAX if the row does not name it. */
size_t table_find_field(const struct bill_format *format, const struct sheet_row *row, enum field field);
/* A name_counter whose context is the format. */
int table_count_names(const struct sheet_row *row, const void *format);
int table_wanted_names(const struct bill_format *format);
/* Says which columns a row that is nearly the header lacks. Returns false. */
bool table_refuse_header(const struct bill_format *format, const struct sheet_row *row, struct error *err);

/* A row_taker whose context is the table. */
MUST_CHECK bool table_take_row(const struct sheet_row *row, void *table, struct error *err);
MUST_CHECK bool table_finish(const struct table *table, bool ends_with_line_end, struct error *err);
