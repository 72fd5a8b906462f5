/* A shard's rows: which tables have them, and how they are compared and deleted, a small range of keys at a time. */
#include "services/order/admin/shards/internal.h"

#include <string.h>

enum { MAX_LOOKS = 10 };

struct table {
    const char *name;
    const char *key;       /* the first column of its primary key */
    const char *order_id;  /* the column that tells the shard */
    const char *lowest;    /* no key is below it */
    const char *increment; /* SQL that makes a key a little greater */
};

static const struct table tables[] = {
    {"orders", "id", "id", "0", "+ 1"},
    {"history", "order_id", "order_id", "0", "+ 1"},
    {"payment_reference", "reference", "order_id", "", "|| ' '"},
    {"refund_request", "order_id", "order_id", "0", "+ 1"},
    {"reported_order", "order_id", "order_id", "0", "+ 1"},
};
#define ORDERS (&tables[0])

/* The keys from `first` to just before `end`. */
struct range {
    const struct table *table;
    const char *first, *end;
    int64_t rows; /* that a visit has found */
};

void publish_tables(struct move *move) {
    for (const struct table *table = tables; table < tables + G_N_ELEMENTS(tables); table++)
        session_run_written(&move->source->session, &sql_write_publish_table, table->name, table->order_id);
}

/* Stretches the range over the rows that the database has now. */
static void widen(struct arena *arena, struct endpoint *endpoint, struct range *range) {
    const struct table *table = range->table;
    session_run_written(&endpoint->session, &sql_write_widen_range, table->name, table->key, table->increment,
                        range->end);
    range->end = arena_text(arena, session_text(&endpoint->session, "key"));
}

/* Cuts the range short, if the database has many rows in it. */
static void narrow(struct arena *arena, struct endpoint *endpoint, struct range *range) {
    session_run_written(&endpoint->session, &sql_write_narrow_range, range->table->name, range->table->key,
                        range->first, range->end);
    range->end = arena_text(arena, session_text(&endpoint->session, "key"));
}

/* From each key to the checksum of its rows. */
static GHashTable *read_checksums(struct arena *arena, struct endpoint *endpoint, struct range *range) {
    const struct table *table = range->table;
    session_run_written(&endpoint->session, &sql_write_read_checksums, table->name, table->key, table->order_id,
                        range->first, range->end);
    GHashTable *checksums = arena_table_by_text(arena);
    range->rows = 0;
    for (int row = 0; *session_text_at(&endpoint->session, row, "count"); row++) {
        g_hash_table_insert(checksums, arena_text(arena, session_text_at(&endpoint->session, row, table->key)),
                            arena_text(arena, session_text_at(&endpoint->session, row, "sha256")));
        range->rows += g_ascii_strtoll(session_text_at(&endpoint->session, row, "count"), NULL, 10);
    }
    return checksums;
}

/* Adds the keys of `one` that `other` lacks or disagrees on, if they are suspects. NULL suspects every key. */
static void add_differing(GHashTable *differing, GHashTable *one, GHashTable *other, GHashTable *suspects) {
    GHashTableIter each;
    g_hash_table_iter_init(&each, one);
    for (void *key, *checksum; g_hash_table_iter_next(&each, &key, &checksum);)
        if (g_strcmp0(checksum, g_hash_table_lookup(other, key)) != 0 &&
            (!suspects || g_hash_table_contains(suspects, key)))
            g_hash_table_add(differing, key);
}

/* A row that changes between the two readings differs once. One that was copied wrongly differs at every look. */
static bool compare(struct move *move, struct range *range, int looks, struct error *err) {
    SCOPED(arena) arena = {0};
    GHashTable *suspects = NULL;
    for (int look = 0; look < looks; look++) {
        GHashTable *originals = read_checksums(&arena, move->source, range);
        if (look > 0 && !catch_up(move, INT64_MAX, err))
            return false;
        GHashTable *copies = read_checksums(&arena, move->target, range);
        if (!move_check(move, err))
            return false;
        GHashTable *differing = arena_table_by_text(&arena);
        add_differing(differing, originals, copies, suspects);
        add_differing(differing, copies, originals, suspects);
        if (g_hash_table_size(differing) == 0)
            return true;
        suspects = differing;
    }
    guint count = 0;
    g_autofree const char **keys = (const char **)g_hash_table_get_keys_as_array(suspects, &count);
    g_autofree char *example = g_strescape(keys[0], NULL);
    return error_set(err, "the copy of table %s differs where %s is %s, and at %u more keys nearby. Abort the move",
                     range->table->name, range->table->key, example, count - 1);
}

typedef bool range_visitor(struct move *move, struct endpoint *endpoint, struct range *range, struct error *err);

/* Visits ranges that are small on both endpoints, which may be the same one, and adds up the rows. */
static bool walk(struct move *move, struct endpoint *endpoint, struct endpoint *other, const struct table *table,
                 range_visitor *visit, struct error *err) {
    struct range whole = {table, table->lowest, table->lowest};
    widen(move->arena, endpoint, &whole);
    widen(move->arena, other, &whole);
    g_autoptr(GString) reached = g_string_new(whole.first);
    while (endpoint_check(endpoint, err) && endpoint_check(other, err)) {
        if (strcmp(reached->str, whole.end) == 0)
            return true;
        SCOPED(arena) arena = {0};
        struct range range = {table, reached->str, whole.end};
        narrow(&arena, endpoint, &range);
        if (other != endpoint)
            narrow(&arena, other, &range);
        if (!endpoint_check(endpoint, err) || !endpoint_check(other, err) || !visit(move, endpoint, &range, err))
            return false;
        move->rows += range.rows;
        g_string_assign(reached, range.end);
        report_progress(move, "%" G_GINT64_FORMAT " rows, now in table %s", move->rows, table->name);
    }
    return false;
}

static bool verify_range(struct move *move, G_GNUC_UNUSED struct endpoint *source, struct range *range,
                         struct error *err) {
    return compare(move, range, MAX_LOOKS, err);
}

bool move_verify(struct move *move, struct error *err) {
    for (const struct table *table = tables; table < tables + G_N_ELEMENTS(tables); table++)
        if (!walk(move, move->source, move->target, table, verify_range, err))
            return false;
    return true;
}

bool verify_newest_orders(struct move *move, struct error *err) {
    if (!endpoint_run(move->source, err, &sql_find_newest_orders, ORDERS->lowest) ||
        !endpoint_run(move->target, err, &sql_find_newest_orders, session_text(&move->source->session, "id")))
        return false;
    const char *first = arena_text(move->arena, session_text(&move->target->session, "id"));
    return compare(move, &(struct range){ORDERS, first, "9223372036854775807"}, 1, err);
}

static bool delete_range(G_GNUC_UNUSED struct move *move, struct endpoint *endpoint, struct range *range,
                         struct error *err) {
    const struct table *table = range->table;
    session_run_written(&endpoint->session, &sql_write_delete_range, table->name, table->key, table->order_id,
                        range->first, range->end);
    range->rows = session_int(&endpoint->session, "count");
    return endpoint_check(endpoint, err);
}

bool move_delete_rows(struct move *move, struct endpoint *endpoint, struct error *err) {
    /* The orders go last, or their triggers would take the other rows uncounted. */
    for (size_t i = G_N_ELEMENTS(tables); endpoint_has_record(endpoint, move) && i-- > 0;)
        if (!walk(move, endpoint, endpoint, &tables[i], delete_range, err))
            return false;
    return true;
}
