/* The kinds of fault, and how often each strikes in this seed. */
#pragma once

#include "tests/simulation/world.h"

enum fault {
    /* These strike one message, response or call to the provider. */
    MESSAGE_LOST,
    MESSAGE_REPEATED,
    MESSAGE_DELAYED,
    MESSAGE_REPEATED_MUCH_LATER,
    RESPONSE_LOST,
    PROVIDER_SLOW,
    PROVIDER_SILENT,
    PROVIDER_FAILING,
    PROVIDER_CONTRADICTORY,
    CALLBACK_LOST,
    /* These strike at any moment. */
    LINK_CUT,
    LINK_STALLED,
    DISCONNECTED,
    BROKER_WIPED,
    KILLED,
    KILLED_BEFORE_COMMIT,
    KILLED_AFTER_COMMIT,
    FROZEN,
    FROZEN_BEFORE_COMMIT,
    FROZEN_AFTER_COMMIT,
    COMMIT_ANSWER_LOST,
    DATABASE_DOWN,
    CLOCK_SKEWED,
    ROW_DAMAGED,
    ITEM_CRASHES,
    SHARDS_MOVED,
    FAULT_COUNT,
    FIRST_TIMED_FAULT = LINK_CUT,
    NO_FAULT = FAULT_COUNT,
};

/* Draws the mix. `counts` has an element for each kind. */
void faults_begin(int64_t *counts);
void faults_allow(bool are_allowed);
/* Draws whether it strikes now, and counts it if so. */
bool fault_strikes(enum fault fault);
/* For a timed fault, once it has taken effect. */
void fault_count(enum fault fault, const char *victim);
const char *fault_name(enum fault fault);
/* Mostly shorter than the 1.5 s after which silence is noticed, and sometimes longer than any time-out. */
int64_t fault_duration(void);
