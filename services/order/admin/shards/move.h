/* What a move does to its databases. Each step can be repeated after a crash in its middle. */
#pragma once

#include "common/base/settings.h"
#include "tools/operations/shard/survey.h"

/* checks.c. Changes nothing. */
MUST_CHECK bool check_servers(struct move *move, struct error *err);

/* replication.c */
extern const struct setting replication_settings[];
/* Makes a subscription that is not enabled. */
MUST_CHECK bool create_subscription(struct move *move, struct error *err);
MUST_CHECK bool step_prepare(struct move *move, struct error *err);
MUST_CHECK bool step_copy(struct move *move, struct error *err);
/* Waits until the target has all that the source has committed by now. A deadline that passes is an ERROR_RACE. */
MUST_CHECK bool catch_up(struct move *move, int64_t deadline, struct error *err);
/* Leaves out a database that has no record of the move. */
MUST_CHECK bool step_unsubscribe(struct move *move, struct error *err);

/* rows.c */
void publish_tables(struct move *move);
MUST_CHECK bool step_verify(struct move *move, struct error *err);
/* For frozen shards, once the target has caught up. */
MUST_CHECK bool verify_newest_orders(struct move *move, struct error *err);
MUST_CHECK bool delete_rows(struct move *move, struct site *site, struct error *err);

/* handover.c. These record their own step, in the transaction that changes the ownership. */
MUST_CHECK bool step_freeze(struct move *move, struct error *err);
/* An ERROR_RACE means that it would have taken too long. */
MUST_CHECK bool step_switch(struct move *move, struct error *err);
MUST_CHECK bool step_release(struct move *move, struct error *err);
void hold_signals(bool are_held);
/* Whether the target is known not to have switched. */
bool can_thaw(const struct move *move);
/* Takes the move back to before its freeze. */
MUST_CHECK bool thaw(struct move *move, struct error *err);

/* progress.c */
/* Prints a line for the current step, if none was printed lately. Long steps must call it: it also keeps the sessions
 * from timing out. */
void report_progress(struct move *move, const char *format, ...) PRINTF(2);
/* Print `unprinted`. A full pipe or a terminal on hold makes that wait, and paused buyers must not wait with it. */
void report_unless_paused(struct move *move);
void report_now(struct move *move);
