/* The thread that delivers callbacks, each until it gets a 2xx. */
#pragma once

#include "common/http/signature.h"
#include "tools/development/sandbox/books.h"

struct courier *courier_start(struct books *books, const char *url, const struct webhook_keys *keys);
/* Waits for the thread, which ends once a stop is requested. Accepts NULL. */
void courier_free(struct courier *courier);

/* Adds `copies` deliveries of one new event to the books, in the caller's transaction. */
void courier_post(struct courier *courier, const char *type, const json_t *data, int64_t copies, int64_t delay);
