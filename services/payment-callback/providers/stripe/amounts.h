/* Stripe counts a few currencies in another unit than ISO 4217 does. Currencies are in capitals here. */
#pragma once

#include "common/base/error.h"

#include <stdint.h>

/* Fails for an amount that Stripe's unit cannot express, and for a currency whose unit there is in doubt. */
MUST_CHECK bool stripe_amount_from_ours(int64_t ours, const char *currency, int64_t *theirs, struct error *err);
/* Rounds up, so that money is never read as none. */
int64_t stripe_amount_to_ours(int64_t theirs, const char *currency);
