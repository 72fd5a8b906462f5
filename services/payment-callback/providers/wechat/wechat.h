/* WeChat Pay's API v3, for a direct merchant, by Native QR code. A charge's reference is its transaction_id. */
#pragma once

#include "services/payment-callback/providers/provider.h"

extern const struct setting wechat_settings[];

MUST_CHECK bool wechat_configure(struct arena *arena, struct provider *provider, struct error *err);
