/* Holds what buyers were told against what the stock says. */
#pragma once

#include "common/base/error.h"

#include <stdint.h>

struct stock_check {
    int64_t stocked;
    int64_t placed, cancelled, paid;                   /* as buyers were told */
    int64_t maybe_placed, maybe_cancelled, maybe_paid; /* requests whose outcome never came */
    bool may_have_expired;                             /* the run outlasted the pay window */
    bool may_have_offers;                              /* which are reserved without an order */
    int64_t available, reserved, sold;                 /* as inventory says */
};

/* The error is ERROR_POISON if no message still on its way could put it right. */
MUST_CHECK bool stock_check_passes(const struct stock_check *counts, struct error *err);
