/* A crowd that orders and pays while a test disturbs the servers. */
#pragma once

#include "tests/system/clusters/servers.h"

enum { CROWD = 40 };

struct sale {
    const char *sku;
    struct attempt attempts[CROWD];
    struct burst orders, payments;
};

/* Returns with half of the crowd's orders and payments on their way. */
struct sale *sale_begins(const char *sku);
/* Sends the rest. Every payment must pay its order, and every key must end as one order: the one that its buyer was
 * told of, if any. Then every promise must hold, and no service may have died. */
void sale_ends_well(struct sale *sale);
