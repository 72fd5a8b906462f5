/* Numbers as people type them. Readers return NULL, or a complaint that follows the quoted cell in a sentence. */
#pragma once

#include "common/base/arena.h"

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
