#include "services/order/admin/admin.h"

#include "common/messaging/migrations.h"
#include "services/order/store/migrations.h"

const struct db_schema order_schema = {.name = "orders", .migrations = {messaging_migrations, order_migrations}};
