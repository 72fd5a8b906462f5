/* Times and durations as people type them. Readers return NULL, or a complaint that follows the quoted cell. */
#pragma once

#include "common/base/arena.h"

/* Sets of them are ORed together. */
enum date_order { DAY_FIRST = 1, MONTH_FIRST = 2, YEAR_FIRST = 4 };

struct time_style {
    unsigned given;  /* by --date-order, or 0 */
    unsigned seen;   /* in cells that can be read only one way */
    GTimeZone *zone; /* for times without one; may be NULL */
};

/* Learns from a cell, before any is read. */
void time_style_observe(struct time_style *style, const char *cell);

/* A bare date is the start of its day, but is refused as an end, where people mean either midnight by it. */
const char *read_time(const struct time_style *style, const char *cell, bool is_end, int64_t *time);
const char *read_duration(const char *cell, int64_t *duration);
