/* UNIT(name) { ... } declares a Check test that registers itself. CK_RUN_CASE=name runs one. */
#pragma once

#include "common/base/arena.h"

#include <check.h>

/* Fresh for each test, which runs in a process of its own. */
extern struct arena *const test_arena;

void unit_register(const TTest *test);

#define UNIT(name)                                                                                                     \
    static const TTest *name;                                                                                          \
    __attribute__((constructor)) static void register_##name(void) {                                                   \
        unit_register(name);                                                                                           \
    }                                                                                                                  \
    START_TEST(name)
