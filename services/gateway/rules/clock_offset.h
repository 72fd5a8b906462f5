/* A database's clock, which judges deadlines and sales, as this gateway has heard of it. A machine's own clock may be
 * minutes off. Starts as {0}. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct clock_offset {
    int64_t best, best_before; /* leads on our monotonic clock */
    int64_t window_ends_at;
};

/* `time` was read from that clock a moment ago. 0 is ignored. */
void clock_offset_observe(struct clock_offset *clock, int64_t time);
bool clock_offset_is_known(const struct clock_offset *clock);
/* A little behind that clock; this machine's time until it is known. */
int64_t clock_offset_now(const struct clock_offset *clock);
