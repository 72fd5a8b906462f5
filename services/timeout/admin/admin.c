#include "services/timeout/admin/admin.h"

#include "common/messaging/migrations.h"
#include "common/messaging/timeline/migrations.h"
#include "common/messaging/timeline/sql.h"
#include "services/timeout/store/migrations.h"

const struct db_schema timeout_schema = {.name = "timeout",
                                         .migrations = {timeline_migrations, messaging_migrations, timeout_migrations},
                                         .statements = {timeline_statements}};
