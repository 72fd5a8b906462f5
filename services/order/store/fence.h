/* Which shards this transaction may touch. The answer holds until it ends, since a move must lock what was read. */
#pragma once

#include "common/domain/addresses.h"
#include "common/messaging/batch.h"

struct fence {
    struct batch *batch;
    const struct order_database *database;
    struct db_rows *row;
    Ownership *ownership;                /* once the row is read */
    const struct order_database **homes; /* by shard, once one was asked for */
};

/* Must come before any statement about orders. It only queues its own, which so costs no round trip. */
struct fence *fence_raise(struct batch *batch);

/* These wait for that statement. After a failure, no shard is served. */
Ownership *fence_ownership(struct fence *fence);
bool fence_serves(struct fence *fence, unsigned shard);
bool fence_serves_order(struct fence *fence, uint64_t order_id);
bool fence_serves_buyer(struct fence *fence, const char *buyer);
bool fence_has_frozen(struct fence *fence, unsigned shard);
/* Where a shard went when it left this database; NULL if it never did. */
const struct order_database *fence_new_home(struct fence *fence, unsigned shard);

/* A bit for each order database that shards have come from or gone to, and for each that is retired. */
struct database_links {
    uint32_t linked, retired;
};
struct database_links fence_read_links(struct db *db);

/* Tells the caller to repeat the request, and which shards are here. `finding` may be NULL. */
void fence_turn_away(struct fence *fence, const struct work *work, RequestFinding *finding);

/* A timed handler that tells every gateway this database's shards and its clock, and so that it is up. */
void fence_announce(struct batch *batch);
