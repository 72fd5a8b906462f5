#include "tools/development/load/knee.h"

#include <math.h>

static const double MAX_ERROR_SHARE = 0.001, MAX_LATE_SHARE = 0.01;
/* Batches grow with the rate, so latency creeps up well before the knee. It has turned up once it exceeds the best so
 * far by both of these. */
static const double TURN_FACTOR = 4, TURN_MARGIN_MS = 100;

static enum overload overload_of(const struct ramp_stage *stage, double best_p99_ms) {
    if (stage->error_share > MAX_ERROR_SHARE)
        return OVERLOAD_ERRORS;
    if (stage->late_share > MAX_LATE_SHARE)
        return OVERLOAD_GENERATOR;
    return stage->p99_ms > fmax(best_p99_ms * TURN_FACTOR, best_p99_ms + TURN_MARGIN_MS) ? OVERLOAD_LATENCY
                                                                                         : OVERLOAD_NONE;
}

struct knee knee_find(const struct ramp_stage *stages, size_t count) {
    struct knee knee = {0};
    double best_p99_ms = INFINITY;
    enum overload previous = OVERLOAD_NONE;
    for (const struct ramp_stage *stage = stages; stage < stages + count && !knee.overload; stage++) {
        const enum overload overload = overload_of(stage, best_p99_ms);
        if (overload) {
            knee.overload = previous;
        } else {
            knee.rate = stage->offered;
            best_p99_ms = fmin(best_p99_ms, stage->p99_ms);
        }
        previous = overload;
    }
    return knee;
}
