#include "services/order/admin/admin.h"

#include "common/base/stop.h"
#include "common/domain/ids.h"
#include "common/messaging/migrations.h"
#include "common/messaging/sql.h"
#include "common/messaging/timeline/migrations.h"
#include "common/messaging/timeline/sql.h"
#include "services/order/admin/sql.h"
#include "services/order/rules/decision.h"
#include "services/order/store/migrations.h"
#include "services/order/store/orders.h"

typedef LIST(struct db_rows *) result_list;

const struct db_schema order_schema = {
    .name = "orders",
    .migrations = {timeline_migrations, messaging_migrations, order_migrations},
    .statements = {timeline_statements, order_admin_statements, messaging_statements},
};

unsigned shards_count(uint64_t shards) {
    return (unsigned)__builtin_popcountll(shards);
}

static bool has_shard(uint64_t shards, unsigned shard) {
    return shard < SHARD_COUNT && (shards >> shard & 1);
}

const char *shards_format(struct arena *arena, uint64_t shards) {
    GString *text = arena_string(arena);
    for (unsigned shard = 0; shard < SHARD_COUNT; shard++) {
        if (!has_shard(shards, shard))
            continue;
        if (!has_shard(shards << 1, shard))
            g_string_append_printf(text, "%s%u", text->len ? "," : "", shard);
        else if (!has_shard(shards, shard + 1))
            g_string_append_printf(text, "-%u", shard);
    }
    return shards ? text->str : "none";
}

const char *shards_as_bigint(struct arena *arena, uint64_t shards) {
    return arena_printf(arena, "%" G_GINT64_FORMAT, (int64_t)shards);
}

uint64_t map_unserved(const struct shard_map *map) {
    uint64_t served = 0;
    for (size_t i = 0; i < MAX_ORDER_DATABASES; i++)
        served |= map->served[i];
    return ~served;
}

uint64_t map_served_twice(const struct shard_map *map) {
    uint64_t once = 0, twice = 0;
    for (size_t i = 0; i < MAX_ORDER_DATABASES; i++) {
        twice |= once & map->served[i];
        once |= map->served[i];
    }
    return twice;
}

static bool query_one(struct order_cluster *cluster, const struct order_database *database, const struct sql *sql,
                      const struct db_columns *columns, result_list *results, struct error *err) {
    struct db *db = cluster->dbs[database->number];
    struct db_rows *ownership = db_query(db, &sql_read_owned_shards);
    if (sql)
        LIST_ADD(cluster->arena, *results, db_query_columns(db, sql, columns));
    const int64_t now = db_now(db);
    cluster->now = MIN(cluster->now, now);
    cluster->map.served[database->number] = 0;
    if (db_next(ownership)) {
        cluster->map.served[database->number] = (uint64_t)db_int(ownership, "shards");
        cluster->versions += db_int(ownership, "version");
        if (db_int(ownership, "number") != database->number)
            db_fail(db, ERROR_FATAL, "%s leads to another order database", database->url_setting);
    }
    return db_commit(db, err) || error_wrap(err, "the %s database failed", database->name);
}

static bool query_each(struct order_cluster *cluster, const struct sql *sql, const struct db_columns *columns,
                       result_list *results, struct error *err) {
    *results = (result_list){0};
    cluster->now = INT64_MAX;
    cluster->versions = 0;
    for (size_t i = 0; i < MAX_ORDER_DATABASES; i++)
        if (cluster->dbs[i] && !query_one(cluster, &order_databases[i], sql, columns, results, err))
            return false;
    return true;
}

static bool query_all_shards(struct order_cluster *cluster, const struct sql *sql, const struct db_columns *columns,
                             result_list *results, struct error *err) {
    const struct sql *next = sql; /* NULL while it only waits, which reads no page again and again */
    for (const int64_t since = clock_monotonic(); query_each(cluster, next, columns, results, err);) {
        const uint64_t unsettled = map_unserved(&cluster->map) | map_served_twice(&cluster->map);
        if (!unsettled && next == sql)
            return true;
        if (unsettled && !pause_before(since + cluster->timeout))
            return error_set(err,
                             "only %u of the %d shards have one order database that serves them. Set the URL of every "
                             "order database, and resume or abort a move that has stopped",
                             shards_count(~unsettled), SHARD_COUNT);
        next = unsettled ? NULL : sql;
    }
    return false;
}

struct extent orders_measure(struct db *db, int64_t after, int64_t rows, int64_t size) {
    return db_extent(db_query(db, &sql_find_end_of_orders, DB_INT(after), DB_INT(rows), DB_INT(size)));
}

bool orders_read_ownership(struct order_cluster *cluster, struct error *err) {
    return query_all_shards(cluster, NULL, NULL, &(result_list){0}, err);
}

static struct stored_order stored_order_from_row(struct arena *arena, const struct db_rows *row) {
    const uint64_t id = (uint64_t)db_int(row, "id");
    Order *order = order_decode(arena, row);
    if (!order || order->id != id)
        return (struct stored_order){id};
    /* Where they differ from the document, the columns are right. */
    order->total = db_int(row, "total");
    order->refunded_total = db_int(row, "refunded_total");
    order->currency = db_text(row, "currency");
    return (struct stored_order){id, order, db_time(row, "changed_at")};
}

bool orders_export(struct order_cluster *cluster, range_list ids, stored_order_list *found, struct error *err) {
    result_list results;
    if (!query_all_shards(cluster, &sql_read_order_ranges, db_range_columns(cluster->dbs[0], ids), &results, err))
        return false;
    EACH (rows, results)
        while (db_next(*rows))
            LIST_ADD(cluster->arena, *found, stored_order_from_row(cluster->arena, *rows));
    return true;
}

static void add_history_entry(struct arena *arena, GHashTable *histories, const struct db_rows *row) {
    void *key = ID_KEY(db_int(row, "order_id"));
    History *history = g_hash_table_lookup(histories, key);
    if (!history) {
        history = PB_NEW(arena, History);
        g_hash_table_insert(histories, key, history);
    }
    PB_ADD(arena, history, data,
           PB_NEW(arena, HistoryEntry, .from = db_text(row, "from_status"), .to = db_text(row, "to_status"),
                  .source = db_text(row, "source"), .reason = db_text(row, "reason"), .at = db_time(row, "at"),
                  .actor = db_text(row, "actor")));
}

bool orders_export_histories(struct order_cluster *cluster, removal_list orders, GHashTable *histories,
                             struct error *err) {
    struct db_columns wanted = {0};
    EACH (order, orders)
        db_add_row(cluster->dbs[0], &wanted, DB_INT(order->order_id), DB_INT(order->version));
    result_list results;
    if (!query_all_shards(cluster, &sql_read_histories, &wanted, &results, err))
        return false;
    EACH (rows, results)
        while (db_next(*rows))
            add_history_entry(cluster->arena, histories, *rows);
    return true;
}

bool orders_purge(struct order_cluster *cluster, removal_list orders, GHashTable *staying, struct error *err) {
    struct db_columns wanted = {0};
    EACH (order, orders) {
        db_add_row(cluster->dbs[0], &wanted, DB_INT(order->order_id), DB_INT(order->version), DB_TEXT(""));
        EACH (reference, order->references)
            db_add_row(cluster->dbs[0], &wanted, DB_INT(order->order_id), DB_INT(order->version), DB_TEXT(*reference));
    }
    result_list results;
    if (!query_all_shards(cluster, &sql_remove_orders, &wanted, &results, err))
        return false;
    EACH (rows, results)
        db_collect_ids(staying, *rows, "id");
    return true;
}

SettleStock *settlement_of_order(struct arena *arena, const Order *order) {
    return order_settlement(arena, order, true, 0);
}
