/* What the files of this folder share. */
#pragma once

#include "services/order/admin/shards/move.h"
#include "services/order/admin/shards/sql.h"

#define LOCK_NOT_AVAILABLE "55P03" /* a SQLSTATE */

/* session_run, and then endpoint_check. */
#define endpoint_run(endpoint, err, ...) (session_run(&(endpoint)->session, __VA_ARGS__), endpoint_check(endpoint, err))
/* Repeats a statement while what it needs is locked or in use. A deadline that passes is an ERROR_RACE. */
MUST_CHECK bool endpoint_run_when_free(struct endpoint *endpoint, const struct sql *sql, int64_t deadline,
                                       struct error *err);

/* Reports on the current step, unless that was done lately. Long steps must call it: it also keeps the sessions from
 * timing out. */
void report_progress(struct move *move, const char *format, ...) PRINTF(2);

/* Makes a subscription that is not enabled. */
MUST_CHECK bool create_subscription(struct move *move, struct error *err);
/* Waits until the target has all that the source has committed by now. A deadline that passes is an ERROR_RACE. */
MUST_CHECK bool catch_up(struct move *move, int64_t deadline, struct error *err);

void publish_tables(struct move *move);
/* For frozen shards, once the target has caught up. */
MUST_CHECK bool verify_newest_orders(struct move *move, struct error *err);
