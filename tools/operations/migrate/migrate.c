#include "tools/operations/migrate/migrate.h"

#include "common/postgres/url.h"
#include "services/order/admin/admin.h"
#include "tools/operations/migrate/sql.h"
#include "tools/operations/schemas.h"

#include <string.h>

#define INSUFFICIENT_PRIVILEGE "42501" /* a SQLSTATE */

static int64_t timeout;

const struct setting migrate_settings[] = {
    {"ORDERLY_MIGRATE_TIMEOUT", SETTING_DURATION, &timeout, "10m", SECONDS(1), HOURS(24),
     .help = "How long one migration, or the wait for another `orderly migrate`, may take."},
    {0},
};

/* Creates the role, the database and the schema, where they are missing. The role's name and password are those in
 * `service_url`. */
static bool provision(const char *admin_url, const char *service_url, const char *schema, struct error *err) {
    SCOPED(arena) arena = {0};
    const char *role = url_part(&arena, service_url, "user", NULL);
    if (!role)
        return error_set(err, "its URL must be a Postgres connection string that names a user");
    const char *database = url_database(&arena, service_url);

    SCOPED(session) server = session_open(admin_url, "", timeout);
    session_run(&server, &sql_lock_provisioning);
    const char *verifier =
        session_hash_password(&server, &arena, role, url_part(&arena, service_url, "password", NULL));
    session_run_written(&server, &sql_create_role, role, verifier);
    /* Neon takes only the password itself. */
    if (server.failed && strstr(server.failure.message, "plaintext") && session_recover(&server))
        session_run_written(&server, &sql_create_role, role, url_part(&arena, service_url, "password", ""));
    session_run_written(&server, &sql_create_database, database);
    if (!session_check(&server, err))
        return false;

    SCOPED(session) inside = session_open(admin_url, database, timeout);
    session_run_written(&inside, &sql_create_schema, schema, role);
    if (strcmp(inside.state, INSUFFICIENT_PRIVILEGE) != 0)
        return session_check(&inside, err);

    /* The role is somebody else's, so it must make the schema itself. */
    session_recover(&inside);
    session_run_written(&inside, &sql_grant_creating, role, "GRANT CREATE ON DATABASE %I TO %I");
    SCOPED(session) own = session_open(service_url, NULL, timeout);
    session_run_written(&own, &sql_create_schema, schema, "");
    session_run_written(&inside, &sql_grant_creating, role, "REVOKE CREATE ON DATABASE %I FROM %I");
    return session_check(&inside, err) &&
           (session_check(&own, err) ||
            error_wrap(err, "the administrator must own the database, or be a member of %s", role));
}

/* All of a schema's missing migrations, or none. Appends their names to `applied`. */
static bool apply(const struct database *target, GString *applied, struct error *err) {
    const struct db_schema *schema = target->schema->db;
    g_autofree char *number = target->orders ? g_strdup_printf("%" G_GINT64_FORMAT, target->orders->number) : NULL;
    g_autofree char *milliseconds = g_strdup_printf("%" G_GINT64_FORMAT, timeout);
    SCOPED(session) session = session_open(target->url, NULL, timeout);
    session.timeout_setting = "ORDERLY_MIGRATE_TIMEOUT";
    session_run(&session, &sql_begin_migration);
    session_run(&session, &sql_lock_schema, schema->name);
    session_run(&session, &sql_enter_schema, schema->name, milliseconds);
    if (!session_check(&session, err))
        return false;
    session_run_written(&session, &sql_create_schema, schema->name, "");
    if (!session_check(&session, err))
        return error_wrap(err, "it does not exist; create it for its role, or set ORDERLY_ADMIN_DATABASE_URL");

    if (number)
        orders_give_number(&session, number);
    session_run(&session, &sql_create_migration_table);
    for (const struct sql *const *const *list = schema->migrations; *list; list++) {
        for (const struct sql *const *migration = *list; *migration; migration++) {
            if (session_run(&session, &sql_record_migration, (*migration)->name) == 0)
                continue;
            session_run(&session, *migration);
            g_string_append_printf(applied, " %s", (*migration)->name);
        }
    }
    if (number && !orders_check_number(&session, number, err))
        return false;
    session_run(&session, &sql_commit_migration);
    return session_check(&session, err);
}

static bool migrate(const struct database *target, GString *outcome, struct error *err) {
    const bool has_own_admin = target->orders && *order_admin_urls[target->orders->number];
    const char *admin_url = has_own_admin ? order_admin_urls[target->orders->number] : shared_admin_url;
    const char *admin_setting = has_own_admin ? target->orders->admin_url_setting : "ORDERLY_ADMIN_DATABASE_URL";
    const bool is_provisioned = *admin_url && urls_share_a_server(admin_url, target->url);
    if (is_provisioned && !provision(admin_url, target->url, target->schema->db->name, err))
        return error_wrap(err, "could not create schema %s through %s", target->name, admin_setting);
    const bool is_elsewhere = *admin_url && !is_provisioned;
    if (!apply(target, outcome, err))
        return error_wrap(err, "could not migrate schema %s through %s%s%s", target->name, target->url_setting,
                          is_elsewhere ? ", which names another host or port than " : "",
                          is_elsewhere ? admin_setting : "");
    g_string_prepend(outcome, outcome->len ? "applied" : "up to date");
    return true;
}

bool migrate_all(FILE *report, struct error *err) {
    if (!settings_load(schema_url_settings, err) || !settings_load(order_url_settings(), err) ||
        !settings_load(admin_url_settings, err) || !settings_load(migrate_settings, err))
        return false;
    SCOPED(arena) arena = {0};
    const database_list targets = databases_list(&arena);
    bool has_any = false;
    EACH (target, targets)
        has_any |= *target->url != '\0';
    if (!has_any)
        return error_set(err, "no database is named. Set %s and the other services' URLs, or give --dir",
                         schemas[ORDER].url_setting);

    EACH (target, targets) {
        GString *outcome = arena_string(&arena);
        if (!*target->url)
            g_string_printf(outcome, "skipped, because %s is not set", target->url_setting);
        else if (!migrate(target, outcome, err))
            return false;
        if (report)
            (void)fprintf(report, "%s: %s\n", target->name, outcome->str);
    }
    return true;
}
