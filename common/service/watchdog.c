#include "common/service/watchdog.h"

#include "common/telemetry/log.h"

#include <stdatomic.h>
#include <unistd.h>

/* Ticks are counted, rather than the clock read, so that a process that was frozen as a whole goes on. */
enum { TICK_MICROSECONDS = 100000, TICKS_TO_START = 250, TICKS_BETWEEN_FEEDS = 150 };

static atomic_int ticks_left = TICKS_TO_START;
static atomic_bool is_stopped;
static GThread *thread;

static void *watch(G_GNUC_UNUSED void *nothing) {
    for (; !is_stopped; g_usleep(TICK_MICROSECONDS)) {
        if (--ticks_left > 0)
            continue;
        log_error("the process is stuck, probably on a broker that does not answer, and so it ends");
        _exit(EXIT_FAILURE);
    }
    return NULL;
}

void watchdog_start(void) {
    thread = g_thread_new("watchdog", watch, NULL);
}

void watchdog_feed(void) {
    ticks_left = TICKS_BETWEEN_FEEDS;
}

void watchdog_stop(void) {
    is_stopped = true;
    g_thread_join(thread);
}
