/* The metrics that describe a schema's outbox and dead letters. The sender measures a queue's backlog, since the
 * consumer may be the one that has stopped. */
#pragma once

#include "common/postgres/db.h"

struct outbox_metrics {
    struct metric *items, *ages, *outbox_age, *dead_letters;
};

struct outbox_metrics outbox_metrics_new(const char *database);
void outbox_metrics_measure(const struct outbox_metrics *gauges, struct db *db);
