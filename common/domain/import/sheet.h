/* A CSV file as rows of trimmed UTF-8 cells. */
#pragma once

#include "common/base/arena.h"
#include "common/base/bytes.h"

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

/* Splits text that comes in pieces, and hands over each row that is not empty. The row lives in the splitter's arena,
 * which the taker may drop. A taker that fails stops the splitter. */
typedef bool row_taker(const struct sheet_row *row, void *context, struct error *err);
/* A loose quote inside a cell is text. One that opens a cell can then swallow rows, so the caller must count them. */
enum quoting { QUOTES_STRICT, QUOTES_LOOSE };
struct splitter *splitter_new(struct arena *arena, char delimiter, enum quoting quoting, row_taker *take,
                              void *context);
void splitter_free(struct splitter *splitter);
MUST_CHECK bool splitter_feed(struct splitter *splitter, const char *text, size_t size, struct error *err);
MUST_CHECK bool splitter_finish(struct splitter *splitter, struct error *err);
/* Of the row that is being read. */
size_t splitter_row_number(const struct splitter *splitter);

struct header_place {
    char delimiter;
    size_t index; /* among the rows that are not empty */
    int names;
};
/* How many of the wanted columns the row names. */
typedef int name_counter(const struct sheet_row *row, const void *context);
/* The delimiter and the row near the top that give the most names. */
struct header_place sheet_find_header(const char *text, name_counter *count, const void *context, int wanted);

/* "" beyond the row's end. */
const char *sheet_cell(const struct sheet_row *row, size_t position);

/* A copy without white space, visible or not, at either end. */
char *text_trimmed(struct arena *arena, const char *text, size_t size);
/* In quotes, cut short, and with control characters made harmless to a terminal. */
const char *text_quoted(struct arena *arena, const char *text);

/* Sets of them are ORed together. */
enum decimal_mark { DECIMAL_POINT = 1, DECIMAL_COMMA = 2 };

struct number_style {
    unsigned given; /* by --decimal, or 0 */
    unsigned seen;  /* in cells that can be read only one way */
};

/* Reads the value of --decimal, which may be NULL. */
MUST_CHECK bool decimal_mark_named(const char *name, unsigned *mark, struct error *err);

/* Learns from a cell, before any is read. */
void number_style_observe(struct number_style *style, const char *cell);

/* Major units in, minor units out. `currency` is a known code. */
const char *read_price(struct arena *arena, const struct number_style *style, const char *cell, const char *currency,
                       int64_t *price);
const char *read_count(struct arena *arena, const struct number_style *style, const char *cell, int64_t min,
                       int64_t max, int64_t *count);

/* Sets of them are ORed together. */
enum date_order { DAY_FIRST = 1, MONTH_FIRST = 2, YEAR_FIRST = 4 };

struct time_style {
    unsigned given;  /* by --date-order, or 0 */
    unsigned seen;   /* in cells that can be read only one way */
    GTimeZone *zone; /* for times without one; may be NULL */
};

/* NULL unless it is like Europe/Berlin, UTC or +08:00. It lives in the arena. */
GTimeZone *zone_named(struct arena *arena, const char *name);

/* Learns from a cell, before any is read. */
void time_style_observe(struct time_style *style, const char *cell);

/* A bare date is the start of its day, but is refused as an end, where people mean either midnight by it. */
const char *read_time(const struct time_style *style, const char *cell, bool is_end, int64_t *time);
const char *read_duration(const char *cell, int64_t *duration);
