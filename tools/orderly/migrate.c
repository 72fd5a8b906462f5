#include "tools/operations/migrate/migrate.h"
#include "tools/orderly/commands.h"

static bool run(G_GNUC_UNUSED const struct invocation *call, struct error *err) {
    return migrate_all(stdout, err);
}

const struct command migrate_command = {
    .name = "migrate",
    .summary = "Bring the database schemas up to this release",
    .settings = {schema_url_settings, admin_url_settings, migrate_settings},
    .run = run,
};
