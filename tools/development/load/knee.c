#include "tools/development/load/knee.h"

#include <math.h>

static const double MAX_ERROR_SHARE = 0.001, MAX_LATE_SHARE = 0.01;
/* Batches grow with the rate, so latency creeps up well before the knee. It has turned up once it exceeds the best so
 * far by both of these. */
static const double TURN_FACTOR = 4, TURN_MARGIN_MS = 100;

static enum strain strain_of(const struct ramp_step *step, double best_p99_ms) {
    if (step->error_share > MAX_ERROR_SHARE)
        return STRAIN_ERRORS;
    if (step->late_share > MAX_LATE_SHARE)
        return STRAIN_GENERATOR;
    return step->p99_ms > fmax(best_p99_ms * TURN_FACTOR, best_p99_ms + TURN_MARGIN_MS) ? STRAIN_LATENCY : STRAIN_NONE;
}

struct knee knee_find(const struct ramp_step *steps, size_t count) {
    struct knee knee = {0};
    double best_p99_ms = INFINITY;
    enum strain previous = STRAIN_NONE;
    for (const struct ramp_step *step = steps; step < steps + count && !knee.strain; step++) {
        const enum strain strain = strain_of(step, best_p99_ms);
        if (strain) {
            knee.strain = previous;
        } else {
            knee.rate = step->offered;
            best_p99_ms = fmin(best_p99_ms, step->p99_ms);
        }
        previous = strain;
    }
    return knee;
}
