/* Checks of options' values, for a command's read_options. An option that was not given passes. */
#pragma once

#include "common/base/clock.h"
#include "common/base/error.h"

#include <limits.h>

/* What a number starts as, if it has no fixed default. */
enum { NOT_GIVEN = INT_MIN };

static inline int given_or(int number, int fallback) {
    return number == NOT_GIVEN ? fallback : number;
}

MUST_CHECK bool option_check_count(const char *option, int number, int max, struct error *err);
/* Leaves *duration as it is if `text` is NULL. */
MUST_CHECK bool option_read_duration(const char *option, const char *text, int64_t min, int64_t max, int64_t *duration,
                                     struct error *err);
