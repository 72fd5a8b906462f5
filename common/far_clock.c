#include "common/far_clock.h"

#include "common/clock.h"

#include <glib.h>
#include <pthread.h>
#include <stdatomic.h>

enum { WINDOW_MS = 5000 };

/* Delay only makes a reading too early, so the best is the one furthest ahead of our monotonic clock. Only those of
 * this window and the one before count, so that a clock that was set back is followed. */
static _Atomic int64_t lead;

void far_clock_hear(int64_t time) {
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static int64_t best, best_before, window_ends_at;
    if (time <= 0)
        return;
    pthread_mutex_lock(&mutex);
    const int64_t now = clock_monotonic();
    if (now >= window_ends_at) {
        best_before = best;
        best = 0;
        window_ends_at = now + WINDOW_MS;
    }
    best = MAX(best, time - now);
    lead = MAX(best, best_before);
    pthread_mutex_unlock(&mutex);
}

bool far_clock_is_known(void) {
    return lead != 0;
}

int64_t far_clock_now(void) {
    return far_clock_is_known() ? clock_monotonic() + lead : clock_now();
}
