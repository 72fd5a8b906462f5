/* What a shard move does to its two databases. Each step can be repeated after a crash in its middle. */
#pragma once

#include "services/order/admin/shards/topology.h"

extern const struct setting replication_settings[];

/* Changes nothing. */
MUST_CHECK bool move_check_servers(struct move *move, struct error *err);
bool move_may_fill_disk(struct move *move);

MUST_CHECK bool move_record(struct move *move, struct endpoint *endpoint, struct error *err);
MUST_CHECK bool move_record_step(struct move *move, enum move_step step, struct error *err);
MUST_CHECK bool move_record_abort(struct move *move, struct error *err);
MUST_CHECK bool move_forget(const struct move *move, struct endpoint *endpoint, struct error *err);

MUST_CHECK bool move_prepare(struct move *move, struct error *err);
MUST_CHECK bool move_copy(struct move *move, struct error *err);
MUST_CHECK bool move_verify(struct move *move, struct error *err);
/* These two leave out a database that has no record of the move. */
MUST_CHECK bool move_unsubscribe(struct move *move, struct error *err);
MUST_CHECK bool move_delete_rows(struct move *move, struct endpoint *endpoint, struct error *err);

/* These record their own step, in the transaction that changes the ownership. The first two hold signals. */
MUST_CHECK bool move_freeze(struct move *move, struct error *err);
/* An ERROR_RACE means that it would have taken too long. */
MUST_CHECK bool move_switch(struct move *move, struct error *err);
MUST_CHECK bool move_release(struct move *move, struct error *err);
void hold_signals(bool are_held);
/* Whether the target is known not to have switched. */
bool move_can_thaw(const struct move *move);
/* Takes the move back to before its freeze. */
MUST_CHECK bool move_thaw(struct move *move, struct error *err);
