/* Money is a whole number of a currency's minor unit, from 0 to MONEY_MAX. There is no floating point. */
#pragma once

#include "common/base/clock.h"
#include "common/base/error.h"
#include <stddef.h>

/* The largest integer that every JSON reader keeps exact. */
#define MONEY_MAX ((INT64_C(1) << 53) - 1)

bool money_is_in_range(const int64_t *amounts, size_t count);

/* False, with the result undefined, if an operand or the result is out of range. */
MUST_CHECK bool money_add(int64_t a, int64_t b, int64_t *sum);
MUST_CHECK bool money_multiply(int64_t amount, int64_t count, int64_t *product);
/* amount * part / whole, rounded down, for 0 <= part <= whole. Nothing of nothing is 0. */
int64_t money_share(int64_t amount, int64_t part, int64_t whole);

/* The digits after the point in an ISO 4217 currency, or -1 if the code is not one. */
int currency_decimals(const char *code);
/* In major units: 1230 KWD is "1.230". */
struct short_text money_format(int64_t amount, const char *currency);

/* The provider of money that staff book, such as a bank transfer. No real one can have this name. */
#define BY_HAND "by-hand"
