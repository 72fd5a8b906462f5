/* Lists and ranges of keys as a statement's columns, and reading a table by id, a page at a time. */
#pragma once

#include "common/postgres/db.h"

struct id_range {
    uint64_t first, last;
};
typedef LIST(struct id_range) range_list;
typedef LIST(uint64_t) id_list;
typedef LIST(const char *) text_list;

const struct db_columns *db_range_columns(struct db *db, range_list ranges);
const struct db_columns *db_id_column(struct db *db, id_list ids);
const struct db_columns *db_text_column(struct db *db, text_list texts);
/* Adds each row's id to a set of ID_KEY(id), and returns the set. */
GHashTable *db_collect_ids(GHashTable *set, struct db_rows *rows, const char *column);

/* The last id of the next page, and the last of all; both 0 if no page follows. */
struct extent {
    int64_t page_end, newest;
};
struct extent db_extent(struct db_rows *row);
