/* Finds, in a ramp of rising rates, the highest that the system takes in its stride. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct ramp_step {
    int64_t offered; /* a second */
    double p99_ms;
    double error_share;
    double late_share; /* of buyers whom the generator sent late or never */
};

enum strain { STRAIN_NONE, STRAIN_ERRORS, STRAIN_GENERATOR, STRAIN_LATENCY };

struct knee {
    int64_t rate;       /* of the last calm step before the strain; 0 if there was none */
    enum strain strain; /* what ended the calm; STRAIN_NONE while the ramp should go on */
};

/* One strained step between calm ones is a hiccup. Two in a row are the knee. */
struct knee knee_find(const struct ramp_step *steps, size_t count);

static inline int64_t knee_advised_limit(struct knee knee) {
    return (knee.rate + 1) / 2;
}
