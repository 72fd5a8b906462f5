/* A merchandiser's spreadsheet as the SKUs that the admin API takes, or as a list of what is wrong with it. */
#pragma once

#include "tools/operations/import/header.h"
#include "tools/operations/sheet/numbers.h"
#include "tools/operations/sheet/times.h"

#include <jansson.h>

enum { MAX_FAULTS_LISTED = 100 };

struct catalog_format {
    const char *encoding;
    struct number_style numbers;
    struct time_style times;
};

struct catalog_entry {
    size_t row;
    json_t *sku;
};

/* It lives in its arena. The entries are of use only if there is no fault. */
struct catalog {
    struct arena *arena;
    struct header header;
    LIST(struct catalog_entry) entries;
    LIST(const char *) faults; /* the first MAX_FAULTS_LISTED, as sentences */
    size_t fault_count;
};

struct catalog *catalog_read(struct arena *arena, bytes file, struct catalog_format format);
void catalog_add_fault(struct catalog *catalog, const char *format, ...) PRINTF(2);
