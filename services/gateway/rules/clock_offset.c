#include "services/gateway/rules/clock_offset.h"

#include "common/base/clock.h"

#include <glib.h>

enum { WINDOW_MS = 5000 };

/* Delay only makes a reading too early, so the best is the one furthest ahead of our monotonic clock. Only those of
 * this window and the one before count, so that a clock that was set back is followed. */
void clock_offset_observe(struct clock_offset *clock, int64_t time) {
    if (time <= 0)
        return;
    const int64_t now = clock_monotonic();
    if (now >= clock->window_ends_at)
        *clock = (struct clock_offset){.best_before = clock->best, .window_ends_at = now + WINDOW_MS};
    clock->best = MAX(clock->best, time - now);
}

bool clock_offset_is_known(const struct clock_offset *clock) {
    return clock->best != 0;
}

int64_t clock_offset_now(const struct clock_offset *clock) {
    return clock_offset_is_known(clock) ? clock_monotonic() + MAX(clock->best, clock->best_before) : clock_now();
}
