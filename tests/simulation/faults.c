#include "tests/simulation/faults.h"

#include "tests/simulation/broker.h"
#include "tests/simulation/damage.h"
#include "tests/simulation/databases.h"
#include "tests/simulation/mover.h"

enum { DRAW_EVERY_MS = 100, HARD_KINDS = 3, HARD_FACTOR = 5 };

// clang-format off
static const struct {
    const char *name;
    int per_mille; /* of the occasions, or for a timed fault of the draws */
    void (*inject)(enum fault fault);
} kinds[FAULT_COUNT] = {
    [MESSAGE_LOST]                = {"message lost",                10},
    [MESSAGE_REPEATED]            = {"message repeated",            10},
    [MESSAGE_DELAYED]             = {"message delayed",             10},
    [MESSAGE_REPEATED_MUCH_LATER] = {"message repeated much later", 10},
    [RESPONSE_LOST]               = {"response lost",               20},
    [PROVIDER_SLOW]               = {"provider slow",               50},
    [PROVIDER_SILENT]             = {"provider silent",             50},
    [PROVIDER_FAILING]            = {"provider failing",            80},
    [PROVIDER_CONTRADICTORY]      = {"provider contradictory",     100},
    [CALLBACK_LOST]               = {"callback lost",              100},
    [LINK_CUT]                    = {"link cut",                    60, broker_cut_link},
    [LINK_STALLED]                = {"link stalled",                15, broker_stall_link},
    [DISCONNECTED]                = {"disconnected",                15, broker_disconnect},
    [BROKER_WIPED]                = {"broker wiped",                 3, broker_wipe},
    [KILLED]                      = {"killed",                      10, replicas_kill_one},
    [KILLED_BEFORE_COMMIT]        = {"killed before commit",        10, replicas_set_trap},
    [KILLED_AFTER_COMMIT]         = {"killed after commit",         10, replicas_set_trap},
    [FROZEN]                      = {"frozen",                      20, replicas_freeze_one},
    [FROZEN_BEFORE_COMMIT]        = {"frozen before commit",        15, replicas_set_trap},
    [FROZEN_AFTER_COMMIT]         = {"frozen after commit",         15, replicas_set_trap},
    [COMMIT_ANSWER_LOST]          = {"commit's answer lost",        40, replicas_set_trap},
    [DATABASE_DOWN]               = {"database down",                8, databases_stop_one},
    [CLOCK_SKEWED]                = {"clock skewed",                10, replicas_skew_one},
    [ROW_DAMAGED]                 = {"row damaged",                 15, damage_a_row},
    [ITEM_CRASHES]                = {"item crashes its service",     3, damage_plant_crash},
    [SHARDS_MOVED]                = {"shards moved",                15, mover_begin},
};
// clang-format on

static int per_mille[FAULT_COUNT];
static int64_t *counted;
static bool may_strike;

static bool is_drawn(enum fault fault) {
    return may_strike && between(1, 1000) <= per_mille[fault];
}

static void draw_timed_faults(G_GNUC_UNUSED void *subject) {
    after(DRAW_EVERY_MS, draw_timed_faults, NULL);
    for (enum fault fault = FIRST_TIMED_FAULT; fault < FAULT_COUNT && !replicas_hold_locks(); fault++)
        if (is_drawn(fault))
            kinds[fault].inject(fault);
}

/* A seed leaves some kinds out and leans hard on a few, since a system that is always down shows little. */
void faults_begin(int64_t *counts) {
    counted = counts;
    const int percent_used = (int)between(30, 90);
    for (enum fault fault = 0; fault < FAULT_COUNT; fault++)
        per_mille[fault] = chance(percent_used) ? kinds[fault].per_mille : 0;
    for (int64_t hard = between(0, HARD_KINDS); hard > 0; hard--) {
        const enum fault fault = (enum fault)between(0, FAULT_COUNT - 1);
        per_mille[fault] = kinds[fault].per_mille * HARD_FACTOR;
        note("this seed leans on: %s", kinds[fault].name);
    }
    draw_timed_faults(NULL);
}

void faults_allow(bool are_allowed) {
    note(are_allowed ? "faults begin" : "faults end");
    may_strike = are_allowed;
    replicas_clear_traps();
}

bool fault_strikes(enum fault fault) {
    const bool strikes = is_drawn(fault);
    counted[fault] += strikes;
    return strikes;
}

void fault_count(enum fault fault, const char *victim) {
    note("FAULT %s: %s", kinds[fault].name, victim);
    counted[fault]++;
}

const char *fault_name(enum fault fault) {
    return kinds[fault].name;
}

int64_t fault_duration(void) {
    return chance(60) ? between(50, 1400) : between(1400, SECONDS(12));
}
