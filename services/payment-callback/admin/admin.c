#include "services/payment-callback/admin/admin.h"

#include "common/messaging/migrations.h"
#include "services/payment-callback/store/migrations.h"

const struct db_schema payment_schema = {.name = "payment", .migrations = {messaging_migrations, payment_migrations}};
