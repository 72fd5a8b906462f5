/* What inventory and the gateway's cache must answer alike about SKUs. */
#pragma once

#include "common/domain/messages.h"

typedef LIST(Sku *) sku_list;

/* The page that is asked for, newest first, of these SKUs. It reorders them, and shows none twice. */
SkuList *sku_page(struct arena *arena, sku_list skus, const ListSkus *asked);

/* To a reader, and to one who orders it. */
Problem *no_such_sku(struct arena *arena, const char *sku);
Problem *unknown_sku(struct arena *arena, const char *sku);
Problem *no_such_sale(struct arena *arena, const char *sale);
Problem *no_such_entry(struct arena *arena);
