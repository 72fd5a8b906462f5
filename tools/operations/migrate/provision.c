#include "tools/operations/migrate/provision.h"

#include "tools/operations/database/postgres_url.h"
#include "tools/operations/database/session.h"
#include "tools/operations/sql/migrate.h"

/* Hashed here, so that the password cannot turn up in the server's log. Empty if there is none. */
static const char *verifier_of(struct arena *arena, const struct session *admin, const char *role, const char *url) {
    const char *password = url_part(arena, url, "password", NULL);
    if (!password || admin->failed)
        return "";
    char *verifier = PQencryptPasswordConn(admin->connection, password, role, "scram-sha-256");
    if (!verifier)
        g_error("could not hash a password: %s", PQerrorMessage(admin->connection));
    return arena_defer(arena, PQfreemem, verifier);
}

bool provision(const char *admin_url, const char *service_url, const char *schema, int64_t timeout, struct error *err) {
    SCOPED(arena) arena = {0};
    const char *role = url_part(&arena, service_url, "user", NULL);
    if (!role)
        return error_set(err, "its URL must be a Postgres connection string that names a user");
    const char *database = url_database(&arena, service_url);

    SCOPED(session) server = session_open(admin_url, "", timeout);
    session_run(&server, &sql_lock_provisioning);
    session_run(&server, &sql_write_create_role, role, verifier_of(&arena, &server, role, service_url));
    session_run_result(&server, "create_role");
    session_run(&server, &sql_write_create_database, database);
    session_run_result(&server, "create_database");
    if (!session_check(&server, err))
        return false;

    SCOPED(session) inside = session_open(admin_url, database, timeout);
    session_run(&inside, &sql_write_create_schema, schema, role);
    session_run_result(&inside, "create_schema");
    return session_check(&inside, err);
}
