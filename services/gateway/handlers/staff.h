#pragma once

#include "common/messaging/handlers.h"

/* Checks staff tokens and keeps the audit log: the gateway's only work with a database. It is a lane like any other
 * service's, so that the event loop never waits for Postgres. */
extern const struct handler_table staff_handlers;
