#include "tools/operations/migrate/provision.h"

#include "common/postgres/session.h"
#include "common/postgres/url.h"
#include "tools/operations/migrate/sql.h"

bool provision(const char *admin_url, const char *service_url, const char *schema, int64_t timeout, struct error *err) {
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
    session_run_written(&server, &sql_create_database, database);
    if (!session_check(&server, err))
        return false;

    SCOPED(session) inside = session_open(admin_url, database, timeout);
    session_run_written(&inside, &sql_create_schema, schema, role);
    return session_check(&inside, err);
}
