/* The metrics that describe a schema's outbox and dead letters. The sender measures a queue's backlog, since the
 * consumer may be the one that has stopped. */
#pragma once

#include "common/db.h"

void gauges_measure(struct db *db);
