/* UNIT(name) { ... } declares a Check test that registers itself. CK_RUN_CASE=name runs one. */
#pragma once

#include "common/base/arena.h"

#include <check.h>

/* Fresh for each test, which runs in a process of its own. */
extern struct arena *const test_arena;

void unit_register(const TTest *test, const char *(*reason_to_skip)(void));

#define UNIT(name) UNIT_UNLESS(name, NULL)

/* The test is reported as skipped if that function returns a reason. It runs before any test, and cannot assert. */
#define UNIT_UNLESS(name, reason_to_skip)                                                                              \
    static const TTest *name;                                                                                          \
    __attribute__((constructor)) static void register_##name(void) {                                                   \
        unit_register(name, reason_to_skip);                                                                           \
    }                                                                                                                  \
    START_TEST(name)
