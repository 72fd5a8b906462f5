#pragma once

#include "common/batch.h"

/* Stores each SetTimer. */
void timers_set(struct batch *batch);
/* Sends a TimerDue for the timers whose time has come by the database's clock. */
void timers_fire(struct batch *batch);
