/* Deletes from a service's outbox what has a receipt, sends again what was lost, and prunes the inbox. */
#pragma once

#include "common/messaging/batch.h"

enum { OUTBOX_RELAY_EVERY_MS = 100 };

/* The context for outbox_relay_run, a timed handler. */
struct outbox_relay *outbox_relay_new(const struct bus *bus, const char *database, const char *sender,
                                      struct error *err);
void outbox_relay_free(struct outbox_relay *relay);
void outbox_relay_run(struct batch *batch);
