/* What the readers of the several forms of bill share. */
#pragma once

#include "common/domain/import/sheet.h"
#include "tools/operations/reconcile/bill/bill.h"

#include <sys/types.h>

/* A file, or a member of a ZIP. `read` fills the buffer unless the end has come, and gives -1 after a failure. */
struct input {
    ssize_t (*read)(void *handle, char *buffer, size_t size, struct error *err);
    void *handle;
};

/* `has_header` tells a faulty bill from a file that is none. */
MUST_CHECK bool csv_bill_read(struct bill *bill, struct input input, bool *has_header, struct error *err);

bool bill_covers(const struct bill *bill, int64_t time);
/* A bill_row_adder whose context is the bill. Checks what holds for every format, and hands the row over. */
MUST_CHECK bool bill_add(void *bill, const struct bill_row *row, struct error *err);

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
