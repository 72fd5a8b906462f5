/* The process-wide request to stop, from SIGTERM, SIGINT or a fatal error. */
#pragma once

#include "common/error.h"

#include <stdint.h>

/* Call it before any thread starts. */
void stop_on_signals(void);
/* Logs the error, once, and requests a stop that ends in exit status 1. */
void stop_with_error(const struct error *err);

bool stop_is_requested(void);
int stop_exit_status(void);
/* Sleeps for that long, or until a stop is requested. */
void stop_wait(int64_t duration);
/* A descriptor that becomes readable, and stays so, when a stop is requested. */
int stop_descriptor(void);
