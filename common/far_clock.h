/* The order database's clock, which judges deadlines, as this process has heard of it. A machine's own clock may be
 * minutes off. Any thread may call these. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* `time` was read from that clock a moment ago. 0 is no news. */
void far_clock_hear(int64_t time);
bool far_clock_is_known(void);
/* A little behind that clock; this machine's time until it is known. */
int64_t far_clock_now(void);
