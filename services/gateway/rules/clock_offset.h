/* An order database's clock, which judges deadlines, as this gateway has heard of it. A machine's own clock may be
 * minutes off. Starts as {0}. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct far_clock {
    int64_t best, best_before; /* leads on our monotonic clock */
    int64_t window_ends_at;
};

/* `time` was read from that clock a moment ago. 0 is no news. */
void far_clock_hear(struct far_clock *clock, int64_t time);
bool far_clock_is_known(const struct far_clock *clock);
/* A little behind that clock; this machine's time until it is known. */
int64_t far_clock_now(const struct far_clock *clock);
