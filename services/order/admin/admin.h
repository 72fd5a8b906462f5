/* What tools may do with the order service's schema. */
#pragma once

#include "common/domain/addresses.h"
#include "common/domain/messages.h"
#include "common/postgres/keys.h"
#include "common/postgres/session.h"

extern const struct db_schema order_schema;

/* A set of shards has one bit for each. */
unsigned shards_count(uint64_t shards);
/* As in "0-7,12". */
const char *shards_format(struct arena *arena, uint64_t shards);
/* As a statement's parameter. */
const char *shards_as_bigint(struct arena *arena, uint64_t shards);

/* By the order database's number. */
struct shard_map {
    bool has_database[MAX_ORDER_DATABASES];
    uint64_t served[MAX_ORDER_DATABASES];
};
uint64_t map_unserved(const struct shard_map *map);
uint64_t map_served_twice(const struct shard_map *map);

/* Before and after the migrations, in their transaction. The first migration stores the number. */
void orders_give_number(struct session *migration, const char *number);
MUST_CHECK bool orders_check_number(struct session *migration, const char *number, struct error *err);
/* Gives each of the first order databases an equal run of shards, without a move. It is for databases that no service
 * has used, and can be repeated after a crash. */
MUST_CHECK bool orders_spread_shards(const char *const *urls, unsigned databases, struct error *err);

/* All order databases. */
struct order_cluster {
    struct db *dbs[MAX_ORDER_DATABASES]; /* by number; all but the first may be NULL */
    struct arena *arena;                 /* of their rows */
    int64_t timeout;                     /* for shards that are being handed over */

    /* As of the last call: */
    struct shard_map map;
    int64_t now;      /* by the clock that is furthest behind */
    int64_t versions; /* rises whenever a shard comes or goes anywhere */
};

struct stored_order {
    uint64_t id;
    const Order *order; /* NULL if it is damaged */
    int64_t changed_at; /* its latest change of status */
};
typedef LIST(struct stored_order) stored_order_list;

/* As if it were paid. */
SettleStock *settlement_of_order(struct arena *arena, const Order *order);

/* What it takes to purge an order, once its document has been dropped. */
struct removal {
    uint64_t order_id;
    int64_t version; /* 0 if the order is gone already */
    text_list references, sellers;
};
typedef LIST(struct removal) removal_list;

/* A page has at most that many rows, and about that many bytes. Leaves the transaction open. */
struct extent orders_measure(struct db *db, int64_t after, int64_t rows, int64_t size);

/* These run in every database and commit. They do it all again until the databases served each shard exactly once. */
MUST_CHECK bool orders_read_ownership(struct order_cluster *cluster, struct error *err);
MUST_CHECK bool orders_export(struct order_cluster *cluster, range_list ids, stored_order_list *found,
                              struct error *err);
/* Fills a table from ID_KEY(id) to the order's History, up to the version that is to be purged. */
MUST_CHECK bool orders_export_histories(struct order_cluster *cluster, removal_list orders, GHashTable *histories,
                                        struct error *err);
/* Adds to a set the ids of those that stay, because they have changed since that version. */
MUST_CHECK bool orders_purge(struct order_cluster *cluster, removal_list orders, GHashTable *staying,
                             struct error *err);
