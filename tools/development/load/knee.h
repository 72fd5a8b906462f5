/* Finds, in a ramp of rising rates, the highest that the system sustains. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct ramp_stage {
    int64_t offered; /* a second */
    double p99_ms;
    double error_share;
    double late_share; /* of buyers whom the generator sent late or never */
};

enum overload { OVERLOAD_NONE, OVERLOAD_ERRORS, OVERLOAD_GENERATOR, OVERLOAD_LATENCY };

struct knee {
    int64_t rate;           /* of the last healthy stage before the overload; 0 if there was none */
    enum overload overload; /* what came after that stage; OVERLOAD_NONE while the ramp should go on */
};

/* One overloaded stage between healthy ones is noise. Two in a row are the knee. */
struct knee knee_find(const struct ramp_stage *stages, size_t count);

static inline int64_t knee_advised_limit(struct knee knee) {
    return (knee.rate + 1) / 2;
}
