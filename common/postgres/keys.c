#include "common/postgres/keys.h"

const struct db_columns *db_range_columns(struct db *db, range_list ranges) {
    struct db_columns *columns = arena_alloc(db_arena(db), sizeof *columns);
    EACH (range, ranges)
        db_add_row(db, columns, DB_INT(range->first), DB_INT(range->last));
    return columns;
}

const struct db_columns *db_id_column(struct db *db, id_list ids) {
    struct db_columns *columns = arena_alloc(db_arena(db), sizeof *columns);
    EACH (id, ids)
        db_add_row(db, columns, DB_INT(*id));
    return columns;
}

const struct db_columns *db_text_column(struct db *db, text_list texts) {
    struct db_columns *columns = arena_alloc(db_arena(db), sizeof *columns);
    EACH (text, texts)
        db_add_row(db, columns, DB_TEXT(*text));
    return columns;
}

GHashTable *db_collect_ids(GHashTable *set, struct db_rows *rows, const char *column) {
    while (db_next(rows))
        g_hash_table_add(set, ID_KEY(db_int(rows, column)));
    return set;
}

struct extent db_extent(struct db_rows *row) {
    const int64_t page_end = db_next(row) ? db_int(row, "page_end") : 0;
    return (struct extent){page_end, page_end ? db_int(row, "newest") : 0};
}
