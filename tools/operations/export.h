/* Orders and their money as a file for other systems, read through the admin API a page at a time. */
#pragma once

#include "tools/operations/admin_api.h"

#include <stdint.h>
#include <stdio.h>

struct export {
    FILE *out;
    bool is_of_money; /* a row for each charge and refund, rather than for each line */
    bool is_json;
    int64_t from, to; /* each may be 0. Orders go by when they were placed, and money by when it moved */
};

MUST_CHECK bool export_write(const struct admin_api *api, struct export *export, struct error *err);
