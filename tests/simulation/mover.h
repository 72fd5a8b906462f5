/* Moves shards with the real statements that freeze, take, release and thaw them. Plain SQL copies the rows, since
 * logical replication keeps its own time. */
#pragma once

#include "tests/simulation/databases.h"

/* Does nothing while another move is under way. */
void mover_begin(enum fault fault);
bool mover_is_at_work(void);
/* The database that serves the order's shard; NULL while that is moving. */
struct simulated_database *settled_home_of(uint64_t order_id);
