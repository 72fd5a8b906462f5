#include "common/domain/catalog.h"

#include "common/domain/ids.h"
#include "common/domain/problem.h"

#include <stdlib.h>

static int newest_first(const void *first, const void *second) {
    const Sku *a = *(const Sku *const *)first, *b = *(const Sku *const *)second;
    return (a->number < b->number) - (a->number > b->number);
}

SkuList *sku_page(struct arena *arena, sku_list skus, const ListSkus *asked) {
    if (skus.count > 1)
        qsort(skus.at, skus.count, sizeof(Sku *), newest_first);
    SkuList *page = PB_NEW(arena, SkuList);
    int64_t before = asked->before ? asked->before : INT64_MAX;
    EACH (sku, skus) {
        if ((*sku)->number >= before)
            continue;
        if (page->n_data == (size_t)MAX(asked->limit, 1)) {
            page->next_cursor = id_format(arena, (uint64_t)before);
            break;
        }
        PB_ADD(arena, page, data, *sku);
        before = (*sku)->number;
    }
    return page;
}

Problem *no_such_sku(struct arena *arena, const char *sku) {
    return PROBLEM(arena, NOT_FOUND, "There is no SKU %s.", sku);
}

Problem *unknown_sku(struct arena *arena, const char *sku) {
    return PROBLEM(arena, UNKNOWN_SKU, "There is no SKU %s.", sku);
}

Problem *no_such_sale(struct arena *arena, const char *sale) {
    return PROBLEM(arena, NOT_FOUND, "There is no sale %s.", sale);
}

Problem *no_such_entry(struct arena *arena) {
    return PROBLEM(arena, NOT_FOUND, "The buyer has no entry in this sale.");
}
