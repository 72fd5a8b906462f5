/* One seed's run: a few sales under faults, with days between them. */
#pragma once

#include "services/order/rules/transitions.h"
#include "tests/simulation/faults.h"

struct outcome {
    int64_t faults[FAULT_COUNT];
    int64_t transitions[STATUS_COUNT][TRIGGER_COUNT][STATUS_COUNT]; /* the last is the status before `refunding` */
    int64_t orders, duration, slowest_settling;
    struct short_text hash;
};

/* On the Postgres server whose socket is in that folder. A violation ends the process. */
void run_seed(uint32_t seed, const char *folder, bool prints_trace, struct outcome *outcome);
