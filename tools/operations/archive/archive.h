/* One run of `orderly archive`: pages of old orders go to a file, and once that is sealed they leave the databases. */
#pragma once

#include "tools/operations/archive/folder.h"
#include "tools/operations/reconcile/connections.h"

enum archive_verdict {
    ARCHIVE_ORDER,
    ARCHIVE_LEFTOVERS, /* the order is gone, and an interrupted run has left its holds or its money */
    KEEP_UNFINISHED,
    KEEP_ACTIVE,      /* something has happened since the cut-off, or is still to happen */
    KEEP_DISAGREEING, /* `orderly reconcile` would report it */
    KEEP_REST,        /* of an order that is gone */
    ARCHIVE_VERDICT_COUNT,
};

/* `is_busy` is the payment service's word: see payment_find_busy. */
enum archive_verdict archive_judge(struct arena *scratch, const struct order_record *record, bool is_busy,
                                   int64_t cutoff);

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

/* Copies what it needs into the arena. */
struct removal removal_of(struct arena *arena, const struct order_record *record);
/* Applies the removals in small batches. Counts the orders that went; the others have changed meanwhile. */
MUST_CHECK bool archive_purge(struct archive *archive, struct error *err);

/* `history` may be NULL. */
void archive_write_line(GString *out, const struct order_record *record, const History *history);
