/* Alipay's classic gateway, by page pay or QR code. A charge's reference is its trade_no. */
#pragma once

#include "services/payment-callback/providers/provider.h"

extern const struct setting alipay_settings[];

MUST_CHECK bool alipay_configure(struct arena *arena, struct provider *provider, struct error *err);
