/* Keeps a service's outbox and inbox: deletes what has a receipt, sends again what was lost, and prunes. */
#pragma once

#include "common/batch.h"

enum { KEEPER_EVERY_MS = 100 };

/* The context for keeper_run, a timed handler. */
struct keeper *keeper_new(const struct bus *bus, const char *database, const char *sender, struct error *err);
void keeper_free(struct keeper *keeper);
void keeper_run(struct batch *batch);
