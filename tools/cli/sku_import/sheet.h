/* A CSV file as rows of trimmed UTF-8 cells. */
#pragma once

#include "common/arena.h"
#include "common/bytes.h"

enum { MAX_SHEET_BYTES = 16 << 20, MAX_SHEET_ROWS = 50000, MAX_SHEET_COLUMNS = 256 };

struct sheet_row {
    size_t number; /* as a spreadsheet shows it */
    size_t width;  /* counts empty cells at the end, which `cells` leaves out */
    LIST(const char *) cells;
};

struct sheet {
    LIST(struct sheet_row) rows; /* without the empty ones */
};

/* The file as UTF-8 without a byte-order mark, or NULL. */
const char *sheet_decode(struct arena *arena, bytes file, const char *encoding, struct error *err);
/* After a failure, `sheet` has the rows before the one at fault. */
MUST_CHECK bool sheet_split(struct arena *arena, const char *text, char delimiter, struct sheet *sheet,
                            struct error *err);
/* "" beyond the row's end. */
const char *sheet_cell(const struct sheet_row *row, size_t position);

/* A copy without white space, visible or not, at either end. */
char *text_trimmed(struct arena *arena, const char *text, size_t size);
/* In quotes, cut short, and with control characters made harmless to a terminal. */
const char *text_quoted(struct arena *arena, const char *text);
