#include "tools/operations/archive/archive.h"

#include "common/domain/ids.h"

#include <inttypes.h>

enum { ORDERS_PER_FILE = 50000 };

typedef LIST(const struct order_record *) record_list;

static bool choose(struct archive *archive, const struct record_page *page, record_list *chosen, struct error *err) {
    struct connections *connections = &archive->connections;
    id_list ids = {0};
    EACH (record, page->all)
        LIST_ADD(&connections->page, ids, (*record)->order_id);
    GHashTable *busy = payment_find_busy(connections->payment->db, ids, archive->cutoff);
    if (!connection_commit(connections->payment, err))
        return false;
    EACH (record, page->all) {
        const bool is_busy = g_hash_table_contains(busy, ID_KEY((*record)->order_id));
        const enum archive_verdict verdict = archive_judge(&connections->page, *record, is_busy, archive->cutoff);
        archive->verdicts[verdict]++;
        if (verdict == ARCHIVE_ORDER || verdict == ARCHIVE_LEFTOVERS)
            LIST_ADD(&connections->page, *chosen, *record);
    }
    return true;
}

static bool write_lines(struct archive *archive, record_list chosen, struct error *err) {
    removal_list removals = {0};
    EACH (record, chosen)
        LIST_ADD(&archive->connections.page, removals, removal_of(&archive->arena, *record));
    GHashTable *histories = arena_table_by_id(&archive->connections.page);
    if (!orders_export_histories(&archive->connections.orders, removals, histories, err))
        return false;
    GString *line = arena_string(&archive->connections.page);
    EACH (record, chosen) {
        archive_write_line(line, *record, g_hash_table_lookup(histories, ID_KEY((*record)->order_id)));
        if (!archive_folder_write(&archive->folder, line, err))
            return false;
    }
    EACH (removal, removals)
        LIST_ADD(&archive->arena, archive->removals, *removal);
    return true;
}

static bool finish_file(struct archive *archive, struct error *err) {
    if (archive->removals.count == 0)
        return true;
    char *began = arena_text(&archive->arena, time_format(archive->began_at).text);
    const char *name = arena_printf(&archive->arena, "orders-%s-%05" PRId64 ".jsonl.gz", g_strdelimit(began, ":", '-'),
                                    archive->files + 1);
    if (!archive_folder_seal(&archive->folder, name, err))
        return false;
    archive->files++;
    if (!archive_purge(archive, err))
        return false;
    archive->removals = (removal_list){0};
    arena_drop(&archive->arena);
    return true;
}

static bool take_page(void *context, const struct record_page *page, struct error *err) {
    struct archive *archive = context;
    record_list chosen = {0};
    if (!choose(archive, page, &chosen, err) || (archive->folder.path && !write_lines(archive, chosen, err)))
        return false;
    return archive->removals.count < ORDERS_PER_FILE || finish_file(archive, err);
}

bool archive_run(struct archive *archive, int64_t age, const char *folder, struct error *err) {
    if ((folder && !archive_folder_open(&archive->folder, folder, err)) ||
        !connections_open(&archive->connections, DEFAULT_WAIT, err) ||
        !orders_read_ownership(&archive->connections.orders, err))
        return false;
    archive->began_at = archive->connections.orders.now;
    archive->cutoff = MAX(archive->began_at - age, 1);
    const int64_t last = (int64_t)order_id_make(archive->cutoff, 0, 0) - 1;
    return order_records_walk(&archive->connections, last, take_page, archive, err) && finish_file(archive, err);
}

void archive_drop(struct archive *archive) {
    archive_folder_drop(&archive->folder);
    connections_drop(&archive->connections);
    arena_drop(&archive->arena);
}
