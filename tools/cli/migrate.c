#include "tools/cli/migrate.h"

#include "common/clock.h"
#include "migrate_statements.h"
#include "tools/cli/commands.h"
#include "tools/cli/provision.h"
#include "tools/cli/schemas.h"
#include "tools/cli/session.h"

static struct {
    const char *admin_url;
    int64_t timeout;
} settings;

static const struct setting migrate_settings[] = {
    {"ORDERLY_ADMIN_DATABASE_URL", SETTING_SECRET, &settings.admin_url, "",
     .help = "A Postgres administrator's URL, with which `orderly migrate` first creates the missing roles, databases "
             "and schemas of the services on that host and port."},
    {"ORDERLY_MIGRATE_TIMEOUT", SETTING_DURATION, &settings.timeout, "10m", SECONDS(1), HOURS(24),
     .help = "How long one migration, or the wait for another `orderly migrate`, may take."},
    {0},
};

/* All of a schema's missing migrations, or none. Appends their names to `applied`. */
static bool apply(const struct schema *schema, const char *url, GString *applied, struct error *err) {
    g_autofree char *milliseconds = g_strdup_printf("%" G_GINT64_FORMAT, settings.timeout);
    SCOPED(session) session = session_open(url, NULL, settings.timeout);
    session_run(&session, &sql_begin_migration);
    session_run(&session, &sql_lock_schema, schema->name);
    session_run(&session, &sql_enter_schema, schema->name, milliseconds);
    if (!session_check(&session, err))
        return false;
    session_run(&session, &sql_write_create_schema, schema->name, PQuser(session.connection));
    session_run_result(&session, "create_schema");
    if (!session_check(&session, err))
        return error_wrap(err, "it does not exist; create it for its role, or set ORDERLY_ADMIN_DATABASE_URL");

    session_run(&session, &sql_create_migration_table);
    for (const struct sql *const *const *list = schema->migrations; *list; list++) {
        for (const struct sql *const *migration = *list; *migration; migration++) {
            if (session_run(&session, &sql_record_migration, (*migration)->name) == 0)
                continue;
            session_run(&session, *migration);
            g_string_append_printf(applied, " %s", (*migration)->name);
        }
    }
    session_run(&session, &sql_commit_migration);
    return session_check(&session, err);
}

static bool migrate(const struct schema *schema, const char *url, GString *outcome, struct error *err) {
    const bool is_provisioned = *settings.admin_url && provision_can_reach(settings.admin_url, url);
    if (is_provisioned && !provision(settings.admin_url, url, schema->name, settings.timeout, err))
        return error_wrap(err, "could not create schema %s through ORDERLY_ADMIN_DATABASE_URL", schema->name);
    if (!apply(schema, url, outcome, err))
        return error_wrap(err, "could not migrate schema %s through %s%s", schema->name, schema->url_setting,
                          *settings.admin_url && !is_provisioned
                              ? ", which names another host or port than ORDERLY_ADMIN_DATABASE_URL"
                              : "");
    g_string_prepend(outcome, outcome->len ? "applied" : "up to date");
    return true;
}

bool migrate_all(FILE *report, struct error *err) {
    if (!settings_load(schema_url_settings, err) || !settings_load(migrate_settings, err))
        return false;
    bool has_any = false;
    for (size_t i = 0; i < SERVICE_COUNT; i++)
        has_any |= *schema_urls[i] != '\0';
    if (!has_any)
        return error_set(err, "no database is named. Set %s and the other services' URLs, or give --dir",
                         schemas[ORDER].url_setting);

    for (size_t i = 0; i < SERVICE_COUNT; i++) {
        g_autoptr(GString) outcome = g_string_new(NULL);
        if (!*schema_urls[i])
            g_string_printf(outcome, "skipped, because %s is not set", schemas[i].url_setting);
        else if (!migrate(&schemas[i], schema_urls[i], outcome, err))
            return false;
        if (report)
            (void)fprintf(report, "%s: %s\n", schemas[i].name, outcome->str);
    }
    return true;
}

static bool run(G_GNUC_UNUSED const struct invocation *call, struct error *err) {
    return migrate_all(stdout, err);
}

const struct command migrate_command = {
    .name = "migrate",
    .summary = "Bring the database schemas up to this release",
    .settings = {schema_url_settings, migrate_settings},
    .run = run,
};
