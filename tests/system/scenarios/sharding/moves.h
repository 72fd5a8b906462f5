/* Steps for stories of `orderly shard`, on two order databases. Each story leaves the shards where it found them. */
#pragma once

#include "tests/support/actions.h"
#include "tests/support/program.h"

#define TWO_DATABASES "--order-databases=2"

/* A buyer's shard, the database that a new stack has it in, and the other one. */
struct route {
    unsigned shard, home, away;
};
struct route route_of(const char *buyer);
const char *buyer_at_home_in(unsigned database);

/* The words of `orderly shard move` for the shard, to where it is not at first. */
const char *moving_away(struct route route);
/* Runs them with further options, and returns the output. */
const char *shard_moves_away(struct shop *shop, struct route route, const char *options);
void shard_moves_home(struct shop *shop, struct route route);

/* What `orderly shard list --json` prints, which must exit with that status. */
json_t *shard_list(struct shop *shop, int status);
/* A paid order with a refund request, which has rows in every table that moves. */
struct order given_disputed_order(struct shop *shop, const char *buyer);
/* The text of all the shard's rows in one database. */
const char *rows_of_shard(struct shop *shop, unsigned database, unsigned shard);
/* Waits until the buyer can read the order at every gateway. */
void expect_served(struct shop *shop, struct order order);
/* No record, slot, publication or subscription is left, and no row of a shard that is not served. */
void expect_no_trace_of_a_move(struct shop *shop);
