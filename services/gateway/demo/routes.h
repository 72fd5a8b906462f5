/* What the sample shop needs from a back end. The public port has these routes only under ORDERLY_DEMO. */
#pragma once

#include "services/gateway/http/dispatch.h"
#include "services/gateway/http/forward.h"

#define DEMO_SALE_SKU "runner-39"
enum { DEMO_SALE_UNITS = 10 };

extern const struct route demo_routes[];

/* Checks the settings that the shop depends on. */
MUST_CHECK bool demo_start(struct error *err);

/* sign_in.c, sale.c, quotes.c and qr_code.c */
request_handler demo_sign_in, demo_start_sale, demo_quote_basket, demo_draw_qr_code;
