/* The metrics that describe a schema's outbox and dead letters. The sender measures a queue's backlog, since the
 * consumer may be the one that has stopped. */
#pragma once

#include "common/db.h"

struct gauges {
    struct metric *items, *ages, *outbox_age, *dead_letters;
};

struct gauges gauges_new(const char *database);
void gauges_measure(const struct gauges *gauges, struct db *db);
