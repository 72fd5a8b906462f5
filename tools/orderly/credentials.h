/* The settings with which commands call a stack's HTTP APIs. */
#pragma once

#include "common/base/settings.h"
#include "services/gateway/auth/signing.h"

extern struct admin_api { const char *url, *token; } admin_api;

extern struct buyer_key buyer_key;

extern const struct setting admin_api_settings[], buyer_key_settings[];
