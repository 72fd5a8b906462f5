/* How the services see a stack with two order databases. */
#pragma once

#include "tests/support/database.h"

/* Waits until every gateway hears both databases, with that many shards. */
void expect_spread(struct shop *shop, int64_t first, int64_t second);
void expect_even_spread(struct shop *shop);
/* Ends the order replicas' connections to that database. */
void order_service_is_disconnected(PGconn *database);
