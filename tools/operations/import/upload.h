/* Sends a catalog to the admin API, in as many requests as its limits call for. */
#pragma once

#include "common/domain/import/catalog.h"
#include "tools/operations/admin_api.h"

#include <stdio.h>

struct report {
    FILE *out; /* NULL only counts */
    bool shows_on_hand;
    size_t created, changed, unchanged;
};

/* `result` is an element of the answer's `data`. */
void report_add(struct report *report, const json_t *result);

/* A dry run adds what the server would refuse to the catalog's faults. A failure says which rows were applied. */
MUST_CHECK bool catalog_upload(struct catalog *catalog, const struct admin_api *api, bool dry_run,
                               struct report *report, struct error *err);
