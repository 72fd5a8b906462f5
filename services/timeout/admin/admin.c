#include "services/timeout/admin/admin.h"

#include "common/messaging/migrations.h"
#include "services/timeout/store/migrations.h"

const struct db_schema timeout_schema = {.name = "timeout", .migrations = {messaging_migrations, timeout_migrations}};
