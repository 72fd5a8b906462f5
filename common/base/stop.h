/* The process-wide request to stop, from SIGTERM, SIGINT or a fatal error. */
#pragma once

#include "common/base/error.h"

#include <stdint.h>

/* Call it before any thread starts. */
void stop_on_signals(void);
/* Requests a stop. Only the first error is kept. */
void stop_with_error(const struct error *err);

bool stop_is_requested(void);
/* NULL unless an error has caused the stop. */
const struct error *stop_failure(void);
/* Sleeps for that long, or until a stop is requested. */
void stop_wait(int64_t duration);
/* For a loop that polls: sleeps for a moment, and is false once clock_monotonic() has reached the deadline. */
bool pause_before(int64_t deadline);
/* A descriptor that becomes readable, and stays so, when a stop is requested. */
int stop_descriptor(void);
