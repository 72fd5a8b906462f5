/* The thread that delivers callbacks, each until it gets a 2xx. */
#pragma once

#include "common/http/signature.h"
#include "tools/development/sandbox/database.h"

struct callback_sender *callback_sender_start(struct database *database, const char *url,
                                              const struct webhook_keys *keys);
/* Waits for the thread, which ends once a stop is requested. Accepts NULL. */
void callback_sender_free(struct callback_sender *sender);

/* Adds `copies` deliveries of one new event to the database, in the caller's transaction. */
void callback_sender_add(struct callback_sender *sender, const char *type, const json_t *data, int64_t copies,
                         int64_t delay);
