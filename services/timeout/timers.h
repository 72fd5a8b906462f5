#pragma once

#include "common/messaging/handlers.h"

/* Stores each SetTimer. */
extern const struct handler_table timeout_queue_handlers;
extern const struct handler_table timeout_call_handlers;
/* Sends a TimerDue for the timers whose time has come by the database's clock. */
void timers_fire(struct batch *batch);
