#pragma once

#include "services/gateway/http/input.h"

/* The members of PUT /admin/v1/skus/{sku}. */
Sku *input_sku_terms(struct input *input, const char *sku);
