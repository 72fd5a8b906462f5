/* All that a file of scenarios includes, and includes last. README.md shows how to write one. */
#pragma once

#include "tests/support/actions.h"
#include "tests/support/runner.h"

/* Stories keep a request's text in a variable when they send it with several values. */
#pragma GCC diagnostic ignored "-Wformat-nonliteral"

/* SCENARIO(name) { ... } or SCENARIO(name, "ORDERLY_A=1 ORDERLY_B=2") { ... }. Those with equal settings share a stack.
 */
#define SCENARIO(name, ...)                                                                                            \
    static void name(void);                                                                                            \
    __attribute__((constructor)) static void register_##name(void) {                                                   \
        scenario_register((struct scenario){#name, name, "" __VA_ARGS__});                                             \
    }                                                                                                                  \
    static void name(void)

/* Each mention of the shop notes its line, so that a failure points into the story and not into the harness. */
#define shop shop_seen_from(__FILE__, __LINE__)
