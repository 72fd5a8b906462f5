#include "common/domain/addresses.h"

#include <stddef.h>
#include <string.h>

#define DATABASE(n, its_name, its_url_setting)                                                                         \
    {                                                                                                                  \
        .number = (n), .name = (its_name), .url_setting = (its_url_setting),                                           \
        .admin_url_setting = "ORDERLY_ORDER_DATABASE_" #n "_ADMIN_URL", .sender = "order" #n, .lanes = {               \
            [ORDER_PLACEMENTS] = "order" #n "-placements",                                                             \
            [ORDER_SAGA] = "order" #n "-saga",                                                                         \
            [ORDER_TIMERS] = "order" #n "-timers",                                                                     \
            [ORDER_POLLS] = "order" #n "-polls",                                                                       \
            [ORDER_CHECKS] = "order" #n "-checks",                                                                     \
            [ORDER_CHANGES] = "order" #n "-changes",                                                                   \
            [ORDER_READS] = "order" #n "-reads",                                                                       \
            [ORDER_SEARCHES] = "order" #n "-searches"                                                                  \
        }                                                                                                              \
    }
#define FURTHER(n) DATABASE(n, "orders" #n, "ORDERLY_ORDER_DATABASE_" #n "_URL")

// clang-format off
const struct order_database order_databases[MAX_ORDER_DATABASES] = {
    DATABASE(0, "orders", "ORDERLY_ORDER_DATABASE_URL"),
    FURTHER(1), FURTHER(2), FURTHER(3), FURTHER(4), FURTHER(5), FURTHER(6), FURTHER(7), FURTHER(8),
    FURTHER(9), FURTHER(10), FURTHER(11), FURTHER(12), FURTHER(13), FURTHER(14), FURTHER(15),
};
// clang-format on

const struct order_database *order_database_named(const char *name) {
    for (size_t number = 0; number < MAX_ORDER_DATABASES; number++)
        if (strcmp(order_databases[number].name, name) == 0)
            return &order_databases[number];
    return NULL;
}

const struct order_database *order_database_of_sender(const char *sender) {
    for (size_t number = 0; number < MAX_ORDER_DATABASES; number++)
        if (strcmp(order_databases[number].sender, sender) == 0)
            return &order_databases[number];
    return NULL;
}

const struct order_database *order_database_to_answer(const char *sender) {
    const struct order_database *asker = order_database_of_sender(sender);
    return asker ? asker : &order_databases[0];
}
