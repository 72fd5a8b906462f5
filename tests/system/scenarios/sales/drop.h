/* A sale named "drop", of the SKUs "small" and "large". */
#pragma once

#include "common/base/bytes.h"
#include "tests/support/actions.h"

const char *time_from_now(int64_t delay);
/* It began an hour ago, unless `fields` say otherwise. */
struct call *putting_drop(struct shop *shop, const char *fields_format, ...) PRINTF(2);
json_t *given_drop(struct shop *shop, int64_t units_of_each, const char *fields_format, ...) PRINTF(3);

struct call *entering(struct shop *shop, const char *buyer, const char *sku, int64_t quantity);
/* For one unit of "small", in this order. `buyers` are separated by spaces. */
void buyers_enter(struct shop *shop, const char *buyers);
/* These wait. */
json_t *expect_entry(struct shop *shop, const char *buyer, const char *status);
void expect_position(struct shop *shop, const char *buyer, int64_t position);
