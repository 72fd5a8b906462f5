/* Deletes from a service's outbox what has a receipt, sends again what was lost, and prunes the inbox. It also
 * frees the locks of a replica that froze amid an exchange with Postgres. */
#pragma once

#include "common/messaging/batch.h"

enum { OUTBOX_RELAY_EVERY_MS = 100 };

/* The context for outbox_relay_run, a timed handler. */
struct outbox_relay *outbox_relay_new(const struct bus *bus, const char *database, const char *sender,
                                      int64_t idle_timeout, struct error *err);
void outbox_relay_free(struct outbox_relay *relay);
void outbox_relay_run(struct batch *batch);

/* outbox_metrics.c. The metrics that describe a schema's outbox and dead letters. The sender measures a queue's
 * backlog, since the consumer may be the one that has stopped. */
struct outbox_metrics {
    struct metric *items, *ages, *outbox_age, *dead_letters;
};

struct outbox_metrics outbox_metrics_new(const char *database);
void outbox_metrics_measure(const struct outbox_metrics *gauges, struct db *db);
