#include "tools/cli/migrate/migrate.h"

#include "common/clock.h"
#include "migrate_statements.h"
#include "tools/cli/commands.h"
#include "tools/cli/database/schemas.h"
#include "tools/cli/database/session.h"
#include "tools/cli/migrate/provision.h"

const char *shared_admin_url;
static int64_t timeout;

const struct setting admin_url_settings[] = {
    {"ORDERLY_ADMIN_DATABASE_URL", SETTING_SECRET, &shared_admin_url, "",
     .help = "A Postgres administrator's URL, with which `orderly migrate` first creates the missing roles, databases "
             "and schemas of the services on that host and port."},
    {"ORDERLY_ORDER_DATABASE_<N>_ADMIN_URL", SETTING_PATTERN, NULL, "",
     .help = "The same for the server of order database N, from 0 to 15. `orderly shard` needs a superuser's."},
    {0},
};

static const struct setting migrate_settings[] = {
    {"ORDERLY_MIGRATE_TIMEOUT", SETTING_DURATION, &timeout, "10m", SECONDS(1), HOURS(24),
     .help = "How long one migration, or the wait for another `orderly migrate`, may take."},
    {0},
};

struct target {
    const struct schema *schema;
    const char *name, *url, *url_setting;
    const char *admin_url;                 /* "" unless it has its own */
    const struct order_database *database; /* NULL for the other services */
};

/* All of a schema's missing migrations, or none. Appends their names to `applied`. */
static bool apply(const struct target *target, GString *applied, struct error *err) {
    const struct schema *schema = target->schema;
    g_autofree char *number = target->database ? g_strdup_printf("%" G_GINT64_FORMAT, target->database->number) : NULL;
    g_autofree char *milliseconds = g_strdup_printf("%" G_GINT64_FORMAT, timeout);
    SCOPED(session) session = session_open(target->url, NULL, timeout);
    session.timeout_setting = "ORDERLY_MIGRATE_TIMEOUT";
    session_run(&session, &sql_begin_migration);
    session_run(&session, &sql_lock_schema, schema->name);
    session_run(&session, &sql_enter_schema, schema->name, milliseconds);
    if (!session_check(&session, err))
        return false;
    session_run(&session, &sql_write_create_schema, schema->name, PQuser(session.connection));
    session_run_result(&session, "create_schema");
    if (!session_check(&session, err))
        return error_wrap(err, "it does not exist; create it for its role, or set ORDERLY_ADMIN_DATABASE_URL");

    if (number)
        session_run(&session, &sql_name_order_database, number);
    session_run(&session, &sql_create_migration_table);
    for (const struct sql *const *const *list = schema->migrations; *list; list++) {
        for (const struct sql *const *migration = *list; *migration; migration++) {
            if (session_run(&session, &sql_record_migration, (*migration)->name) == 0)
                continue;
            session_run(&session, *migration);
            g_string_append_printf(applied, " %s", (*migration)->name);
        }
    }
    if (number && session_run(&session, &sql_find_other_number, number))
        return error_set(err, "it leads to order database %s", PQgetvalue(session.result, 0, 0));
    session_run(&session, &sql_commit_migration);
    return session_check(&session, err);
}

static bool migrate(const struct target *target, GString *outcome, struct error *err) {
    const bool has_own_admin = *target->admin_url != '\0';
    const char *admin_url = has_own_admin ? target->admin_url : shared_admin_url;
    const char *admin_setting = has_own_admin ? target->database->admin_url_setting : "ORDERLY_ADMIN_DATABASE_URL";
    const bool is_provisioned = *admin_url && provision_can_reach(admin_url, target->url);
    if (is_provisioned && !provision(admin_url, target->url, target->schema->name, timeout, err))
        return error_wrap(err, "could not create schema %s through %s", target->name, admin_setting);
    const bool is_elsewhere = *admin_url && !is_provisioned;
    if (!apply(target, outcome, err))
        return error_wrap(err, "could not migrate schema %s through %s%s%s", target->name, target->url_setting,
                          is_elsewhere ? ", which names another host or port than " : "",
                          is_elsewhere ? admin_setting : "");
    g_string_prepend(outcome, outcome->len ? "applied" : "up to date");
    return true;
}

/* Every schema, and after `orders` each further order database that has a URL. Returns how many. */
static size_t list_targets(struct target *targets) {
    size_t count = 0;
    for (const struct schema *schema = schemas; schema < schemas + SERVICE_COUNT; schema++) {
        if (schema != &schemas[ORDER]) {
            targets[count++] =
                (struct target){schema, schema->name, schema_urls[schema - schemas], schema->url_setting, ""};
            continue;
        }
        for (size_t i = 0; i < MAX_ORDER_DATABASES; i++) {
            const struct order_database *database = &order_databases[i];
            if (i == 0 || *order_urls[i])
                targets[count++] = (struct target){
                    schema, database->name, order_urls[i], database->url_setting, order_admin_urls[i], database};
        }
    }
    return count;
}

bool migrate_all(FILE *report, struct error *err) {
    if (!settings_load(schema_url_settings, err) || !settings_load(order_url_settings(), err) ||
        !settings_load(admin_url_settings, err) || !settings_load(migrate_settings, err))
        return false;
    struct target targets[SERVICE_COUNT + MAX_ORDER_DATABASES];
    const size_t count = list_targets(targets);
    bool has_any = false;
    for (size_t i = 0; i < count; i++)
        has_any |= *targets[i].url != '\0';
    if (!has_any)
        return error_set(err, "no database is named. Set %s and the other services' URLs, or give --dir",
                         schemas[ORDER].url_setting);

    for (const struct target *target = targets; target < targets + count; target++) {
        g_autoptr(GString) outcome = g_string_new(NULL);
        if (!*target->url)
            g_string_printf(outcome, "skipped, because %s is not set", target->url_setting);
        else if (!migrate(target, outcome, err))
            return false;
        if (report)
            (void)fprintf(report, "%s: %s\n", target->name, outcome->str);
    }
    return true;
}

static bool run(G_GNUC_UNUSED const struct invocation *call, struct error *err) {
    return migrate_all(stdout, err);
}

const struct command migrate_command = {
    .name = "migrate",
    .summary = "Bring the database schemas up to this release",
    .settings = {schema_url_settings, admin_url_settings, migrate_settings},
    .run = run,
};
