/* Proves a provider's credentials with a call that changes nothing. */
#pragma once

#include "services/payment-callback/providers/provider.h"

MUST_CHECK bool provider_check(const struct provider *provider, struct error *err);
