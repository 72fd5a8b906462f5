#include "services/order/store/fence.h"

#include "common/domain/ids.h"
#include "common/domain/problem.h"
#include "services/order/store/sql.h"

#include <inttypes.h>

struct fence *fence_raise(struct batch *batch) {
    return ARENA_NEW(batch->arena, struct fence, batch, order_database_of_sender(batch->sender),
                     db_query(batch->db, &sql_read_ownership));
}

static Ownership *read_ownership(const struct fence *fence) {
    struct batch *batch = fence->batch;
    const struct order_database *database = fence->database;
    if (!db_next(fence->row))
        db_fail(batch->db, ERROR_OUTAGE, "the table ownership has lost its row");
    else if (db_int(fence->row, "number") != database->number)
        db_fail(batch->db, ERROR_FATAL, "%s must lead to order database %" PRId64 ", but leads to number %" PRId64,
                database->url_setting, database->number, db_int(fence->row, "number"));
    else
        return PB_NEW(batch->arena, Ownership, .database = (uint32_t)database->number,
                      .shards = (uint64_t)db_int(fence->row, "shards"),
                      .frozen = (uint64_t)db_int(fence->row, "frozen"), .version = db_int(fence->row, "version"),
                      .retired_databases = (uint32_t)db_int(fence->row, "retired_databases"));
    return PB_NEW(batch->arena, Ownership);
}

Ownership *fence_ownership(struct fence *fence) {
    if (!fence->ownership)
        fence->ownership = read_ownership(fence);
    return fence->ownership;
}

bool fence_serves(struct fence *fence, unsigned shard) {
    return fence_ownership(fence)->shards & SHARD_BIT(shard);
}

bool fence_serves_order(struct fence *fence, uint64_t order_id) {
    return fence_serves(fence, order_id_shard(order_id));
}

bool fence_serves_buyer(struct fence *fence, const char *buyer) {
    return fence_ownership(fence)->shards == ALL_SHARDS || fence_serves(fence, shard_of_buyer(buyer));
}

bool fence_has_frozen(struct fence *fence, unsigned shard) {
    return fence_ownership(fence)->frozen & SHARD_BIT(shard);
}

const struct order_database *fence_new_home(struct fence *fence, unsigned shard) {
    struct batch *batch = fence->batch;
    if (!fence->homes) {
        fence->homes = arena_alloc(batch->arena, SHARD_COUNT * sizeof(const struct order_database *));
        for (struct db_rows *rows = db_query(batch->db, &sql_find_moved_shards); db_next(rows);)
            fence->homes[(uint64_t)db_int(rows, "shard") % SHARD_COUNT] =
                &order_databases[(uint64_t)db_int(rows, "home") % MAX_ORDER_DATABASES];
    }
    return fence->homes[shard] == fence->database ? NULL : fence->homes[shard];
}

void fence_turn_away(struct fence *fence, const struct work *work, RequestFinding *finding) {
    batch_answer(fence->batch, work, problem_shard_moving(fence->batch->arena), .ownership = fence_ownership(fence),
                 .finding = finding);
}

void fence_announce(struct batch *batch) {
    struct fence *fence = fence_raise(batch);
    const int64_t now = db_now(batch->db);
    Ownership *ownership = fence_ownership(fence);
    ownership->at = now;
    if (!db_has_failed(batch->db)) /* nothing was written, so this need not wait for the commit */
        bus_publish(batch->bus, CHANNEL_NOTICE, EVERY_GATEWAY,
                    pb_pack(batch->arena, PB_NEW(batch->arena, Notice, .ownership = ownership)));
}

struct database_links fence_read_links(struct db *db) {
    struct db_rows *row = db_query(db, &sql_read_linked_databases);
    return db_next(row) ? (struct database_links){(uint32_t)db_int(row, "linked"), (uint32_t)db_int(row, "retired")}
                        : (struct database_links){0};
}
