#include "tests/support/spread.h"

#include "common/domain/ids.h"

static bool gateways_count(struct shop *shop, const char *database, int64_t shards) {
    return shop_metric(shop, "gateway", text("orderly_order_database_shards{database=\"%s\"}", database)) ==
           shards * STACK_REPLICAS;
}

void expect_spread(struct shop *shop, int64_t first, int64_t second) {
    EVENTUALLY(gateways_count(shop, "orders", first) && gateways_count(shop, "orders1", second) &&
                   shop_metric(shop, "gateway", "orderly_unserved_shards") == 0,
               "the gateways do not see %" PRId64 " and %" PRId64 " shards", first, second);
}

void expect_even_spread(struct shop *shop) {
    expect_spread(shop, SHARD_COUNT / 2, SHARD_COUNT / 2);
}

void order_service_is_disconnected(PGconn *database) {
    sql_in(database, "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'orderly-order'");
}
