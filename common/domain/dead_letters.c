#include "common/domain/dead_letters.h"

#include "common/domain/addresses.h"
#include "common/domain/ids.h"

struct dead_letter_table dead_letter_table_named(const char *name) {
    const struct order_database *orders = order_database_named(name);
    if (orders)
        return (struct dead_letter_table){orders->name, orders->sender, orders->lanes[ORDER_SEARCHES]};
    const struct dead_letter_table tables[] = {
        {"inventory", INVENTORY_SENDER, INVENTORY_CHANGES},
        {"payment", PAYMENT_SENDER, PAYMENT_CALLS},
        {"timeout", TIMEOUT_SENDER, TIMEOUT_CALLS},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        if (strcmp(tables[i].name, name) == 0)
            return tables[i];
    return (struct dead_letter_table){0};
}

bool dead_letter_id_parse(const char *id, struct dead_letter_table *table, int64_t *number) {
    const char *colon = strchr(id, ':');
    uint64_t parsed = 0;
    if (!colon || !id_parse(colon + 1, &parsed))
        return false;
    g_autofree char *name = g_strndup(id, (size_t)(colon - id));
    *table = dead_letter_table_named(name);
    *number = (int64_t)parsed;
    return table->name;
}

const char *dead_letter_replay_refusal(const Item *item) {
    if (!item)
        return "it holds no item that this release can read";
    if (item->kind_case == ITEM__KIND_PLACE_ORDER)
        return "its buyer is told that the request expired, so it must not become an order";
    return NULL;
}
