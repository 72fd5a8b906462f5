#include "common/base/clock.h"

#include <glib.h>

int64_t clock_now_microseconds(void) {
    return g_get_real_time();
}

int64_t clock_monotonic_microseconds(void) {
    return g_get_monotonic_time();
}
