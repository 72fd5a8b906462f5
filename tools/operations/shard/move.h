/* Takes a move through its steps, or back. All its state is in its two databases, so any process can take it up. */
#pragma once

#include "services/order/admin/shards/move.h"
#include "tools/operations/shard/planning.h"

/* topology_read as the mover, through the URLs of the settings. */
MUST_CHECK bool topology_take_charge(struct topology *topology, struct error *err);

struct move move_new(struct topology *topology, const struct transfer *transfer);
/* Only records it. */
MUST_CHECK bool move_begin(struct move *move, struct error *err);
/* Goes on with the unfinished move, and outlasts short outages. `begun` is the one that is expected, or NULL. */
MUST_CHECK bool move_resume(const struct transfer *begun, enum move_step until, struct error *err);
MUST_CHECK bool move_abort(struct error *err);
