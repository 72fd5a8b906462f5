/* Providers that speak Orderly's own protocol, which docs/payments.md defines. */
#pragma once

#include "services/payment-callback/providers/provider.h"

/* Completes a provider that has its name, from the settings ORDERLY_PROVIDER_<NAME>_*. */
MUST_CHECK bool generic_configure(struct arena *arena, struct provider *provider, struct error *err);
