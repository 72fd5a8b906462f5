/* What a lane does with each kind of item. A batch goes through its table in this order:
 * `begin`, each item's `lock`, `load`, each item's `apply`, `save`. Only `apply` is required. */
#pragma once

#include "common/messaging/batch.h"

struct handler {
    Item__KindCase kind;
    /* Why the item must become a dead letter, or NULL. */
    const char *(*validate)(const Item *item);
    /* Names the rows that the item needs, so that `load` can take those of the whole batch at once. */
    void (*lock)(struct batch *batch, struct work *work);
    void (*apply)(struct batch *batch, const struct work *work);
};

struct handler_table {
    const struct handler *handlers; /* ends in {0} */
    batch_handler *begin, *load, *save;
};

/* NULL if the table lacks that kind. */
const struct handler *handler_find(const struct handler_table *table, Item__KindCase kind);
/* Items that are invalid, or of a kind that is not listed, become dead letters and leave the batch first. */
void handlers_run(const struct handler_table *table, struct batch *batch);
