/* Runs each scenario as a Check test in a process of its own, and keeps a stack up for them. */
#pragma once

#include "tests/support/shop.h"

struct scenario {
    const char *name;
    void (*tell)(void);
    const char *settings;
};

void scenario_register(struct scenario scenario);
/* The shop. Notes the caller's place, for the report of a failure. */
struct shop *shop_seen_from(const char *file, int line);
