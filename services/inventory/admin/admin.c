#include "services/inventory/admin/admin.h"

#include "common/messaging/migrations.h"
#include "services/inventory/store/migrations.h"

const struct db_schema inventory_schema = {.name = "inventory",
                                           .migrations = {messaging_migrations, inventory_migrations}};
