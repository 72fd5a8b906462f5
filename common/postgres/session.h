/* A plain Postgres connection, for what the pipeline in common/postgres/db.h cannot carry: scripts and DDL.
 * Every wait has a deadline. The first failure sticks, and later statements are skipped and have no rows. */
#pragma once

#include "common/base/arena.h"
#include "common/postgres/sql.h"

#include <libpq-fe.h>

struct session {
    PGconn *connection;
    PGresult *result; /* of the last statement */
    int64_t timeout;
    const char *timeout_setting; /* optional; what to call the timeout in a failure */
    bool failed;
    char state[6]; /* the failure's SQLSTATE; "" if the session is lost */
    struct error failure;
};

/* `database` replaces the one in the URL. NULL is this deployment's, live or shadow; "" is the URL's in any case. */
struct session session_open(const char *url, const char *database, int64_t timeout);
/* Closes the connection, which rolls back an open transaction. */
void session_drop(struct session *session);

/* Parameters are text. Returns the number of rows. Without parameters, the SQL may be several statements. */
#define session_run(session, sql, ...) session_send(session, sql, (const char *const[]){__VA_OPT__(__VA_ARGS__, ) NULL})
int session_send(struct session *session, const struct sql *sql, const char *const *parameters);
/* Runs the statement that the last one returned as text, if it returned a row. DDL takes no parameters. */
void session_run_result(struct session *session, const char *name);

/* Whether the failure has ended the connection, or left it waiting. Its last statement may yet have taken effect. */
bool session_is_lost(const struct session *session);
/* Forgets a failure, unless the session is lost. Returns whether it can be used. */
bool session_recover(struct session *session);

/* False, with the failure, if there was one. */
MUST_CHECK bool session_check(const struct session *session, struct error *err);
