/* What the pipeline and the plain session share: connecting, and waiting with a deadline. */
#pragma once

#include <libpq-fe.h>
#include <stdbool.h>
#include <stdint.h>

/* PQstatus says whether the connection was made. `database` overrides the URL's. */
PGconn *transport_connect(const char *url, const char *database, const char *application, int64_t timeout);
/* Sends and receives until a result is complete. Returns NULL, or why it gave up: `on_timeout` at the deadline. */
const char *transport_await(PGconn *connection, int64_t deadline, const char *on_timeout, bool is_interruptible);
