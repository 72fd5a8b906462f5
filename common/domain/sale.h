/* Whether a SKU can be bought at all. Inventory decides by these; the gateway uses them to spare it hopeless requests.
 */
#pragma once

#include "common/base/hmac.h"
#include "common/domain/messages.h"

/* The sale that a SKU is in at that time: the first that has not ended, or else the last. NULL if it is in none. */
const SaleWindow *sale_of_sku(const Sku *sku, int64_t now);
bool sku_is_hidden(const Sku *sku, int64_t now);

/* not_on_sale or forbidden, or NULL. `shopper` may be NULL. */
Problem *sale_check_open(struct arena *arena, const Sku *sku, const Shopper *shopper, int64_t now);
/* The second of these alone. */
Problem *sale_check_shopper(struct arena *arena, const char *required_group, const Shopper *shopper);
/* sold_out, or NULL. */
Problem *sale_check_stock(struct arena *arena, const Sku *sku, int64_t quantity);

/* offer_required, if an entry waits that the free units could fill; or NULL. */
Problem *sale_check_waitlist(struct arena *arena, const Sku *sku, const SaleSku *in_sale);

/* NULL unless the sale has that SKU, or had it. */
SaleSku *sale_find_sku(const Sale *sale, const char *sku);
/* The smallest quantity that an entry waits for, or 0. */
int64_t sale_least_waiting(const SaleSku *in_sale);
/* Whom a sale's limits, entries and draw go by. */
const char *sale_holder_name(const char *buyer, const Shopper *shopper);

/* An entry's place. Those that were drawn are below FIRST_LATE_PLACE. */
#define FIRST_LATE_PLACE (INT64_C(1) << 60)
int64_t draw_place(struct hmac *seed, const char *holder_name);
/* Such a place as the API shows it. */
const char *draw_key_format(struct arena *arena, int64_t place);

/* Of its terms alone. It is never 0. */
uint64_t sale_fingerprint(struct arena *arena, const Sale *sale);
void sale_copy_terms(Sale *to, const Sale *from);
