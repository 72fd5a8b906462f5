/* Stripe, through hosted Checkout Sessions. A charge's reference is its PaymentIntent. */
#pragma once

#include "services/payment-callback/providers/provider.h"

extern const struct setting stripe_settings[];

MUST_CHECK bool stripe_configure(struct arena *arena, struct provider *provider, struct error *err);
