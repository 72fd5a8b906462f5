/* Shows the admin API's account of an import, a line for each SKU that is created or changed. */
#pragma once

#include "common/base/arena.h"

#include <jansson.h>
#include <stdio.h>

struct report {
    FILE *out; /* NULL only counts */
    size_t created, changed, unchanged;
};

/* `result` is an element of the answer's `data`. */
void report_add(struct report *report, const json_t *result);
