#include "common/domain/addresses.h"

#include "common/domain/ids.h"

const struct order_database *order_database_of_shard(G_GNUC_UNUSED unsigned shard) {
    static const struct order_database first = {
        0,
        "order0",
        "order0-placements",
        "order0-saga",
        "order0-timers",
        "order0-polls",
        "order0-checks",
        "order0-changes",
        "order0-reads",
        "order0-searches",
    };
    return &first;
}

const struct order_database *order_database_of_order(uint64_t order_id) {
    return order_database_of_shard(order_id_shard(order_id));
}
