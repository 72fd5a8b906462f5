#include "tools/operations/migrate/migrate.h"
#include "tools/operations/schemas.h"
#include "tools/orderly/commands.h"

#include <stdio.h>

static void print_outcome(const char *database, const char *outcome) {
    printf("%s: %s\n", database, outcome);
}

static bool run(G_GNUC_UNUSED const struct invocation *call, struct error *err) {
    return migrate_all(print_outcome, err);
}

const struct command migrate_command = {
    .name = "migrate",
    .summary = "Bring the database schemas up to this release",
    .settings = {schema_url_settings, admin_url_settings, migrate_settings},
    .run = run,
};
