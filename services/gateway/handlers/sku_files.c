/* Reads a spreadsheet for the console, as `orderly sku import` does. */
#include "common/domain/ids.h"
#include "common/domain/import/catalog.h"
#include "common/domain/problem.h"
#include "services/gateway/handlers/back_office.h"
#include "services/gateway/store/sql.h"

#include <string.h>

enum { MAX_PARTS_OF_ONE_OWNER = 4096, FULL_PAGE_BYTES = 512 * 1024 };

void put_part_of_file(struct batch *batch, const struct work *work) {
    const PutFilePart *part = work->item->put_file_part;
    if (part->data.len &&
        db_next(db_query(batch->db, &sql_put_file_part, DB_TEXT(work->item->actor), DB_TEXT(part->file),
                         DB_INT(part->part), DB_BYTES(part->data), DB_INT(MAX_PARTS_OF_ONE_OWNER))))
        batch_answer(batch, work, PB_NEW(batch->arena, SkuFile));
    else
        batch_answer(batch, work,
                     problem_in_field(batch->arena, "data", "must be base64, and within 128 MiB of files an hour"));
}

static SkuFile *describe(struct arena *arena, const struct catalog *catalog, size_t first) {
    SkuFile *file =
        PB_NEW(arena, SkuFile, .layout = catalog->header.layout ? catalog->header.layout->name : "",
               .skipped = (int64_t)catalog->skipped, .faults = catalog->faults.at, .n_faults = catalog->faults.count);
    for (size_t i = first, size = 0; !catalog->fault_count && i < catalog->entries.count; i++) {
        if (size >= FULL_PAGE_BYTES) {
            file->next_cursor = id_format(arena, i);
            break;
        }
        const char *sku = arena_defer(arena, free, json_dumps(catalog->entries.at[i].sku, JSON_COMPACT));
        PB_ADD(arena, file, data,
               PB_NEW(arena, SkuRow, .row = (int64_t)catalog->entries.at[i].row, .sku = BYTES(sku, strlen(sku))));
        size += strlen(sku);
    }
    return file;
}

void read_skus_of_file(struct batch *batch, const struct work *work) {
    const ReadSkuFile *request = work->item->read_sku_file;
    struct db_rows *row =
        db_query(batch->db, &sql_read_file, DB_TEXT(work->item->actor), DB_TEXT(request->file), DB_INT(request->parts));
    struct catalog_format format;
    struct error err;
    if (!db_next(row) || db_int(row, "count") != request->parts)
        batch_answer(batch, work,
                     PROBLEM(batch->arena, NOT_FOUND, "Some parts of the file are missing. Send it again."));
    else if (!catalog_format_read(batch->arena,
                                  (struct format_options){request->encoding, request->decimal, request->date_order,
                                                          request->timezone, request->currency},
                                  &format, &err))
        batch_answer(batch, work, PROBLEM(batch->arena, INVALID_REQUEST, "%s.", err.message));
    else
        batch_answer(
            batch, work,
            describe(batch->arena, catalog_read(batch->arena, db_bytes(row, "data"), format), (size_t)request->first));
}
