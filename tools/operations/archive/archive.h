/* One run of `orderly archive`: pages of old orders go to a file, and once that is sealed they leave the databases. */
#pragma once

#include "tools/operations/archive/folder.h"
#include "tools/operations/archive/removal.h"
#include "tools/operations/archive/rules.h"

/* Starts as {0}. */
struct archive {
    struct connections connections;
    struct archive_folder folder; /* left closed in a dry run */
    int64_t began_at, cutoff;

    struct arena arena; /* of the file being written */
    removal_list removals;

    int64_t verdicts[ARCHIVE_VERDICT_COUNT];
    int64_t removed, files;
};

/* `folder` is NULL for a dry run, which only counts. */
MUST_CHECK bool archive_run(struct archive *archive, int64_t age, const char *folder, struct error *err);
void archive_drop(struct archive *archive);
