/* The settings with which commands call a stack's HTTP APIs. */
#pragma once

#include "common/base/settings.h"
#include "common/http/jwt.h"
#include "tools/operations/import/upload.h"

extern struct admin_api admin_api;
extern struct jwt_key buyer_key;

extern const struct setting admin_api_settings[], buyer_key_settings[];
