/* A plain Postgres connection, for what the pipeline in common/postgres/db.h cannot carry: scripts and DDL.
 * Every wait has a deadline. The first failure sticks, and later statements are skipped and have no rows. */
#pragma once

#include "common/base/arena.h"
#include "common/postgres/sql.h"

struct session {
    struct pg_conn *connection;
    struct pg_result *result; /* of the last statement */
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

#define SESSION_PARAMETERS(...) ((const char *const[]){__VA_OPT__(__VA_ARGS__, ) NULL})
/* Parameters are text. Returns the number of rows. Without parameters, the SQL may be several statements. */
#define session_run(session, sql, ...) session_send(session, sql, SESSION_PARAMETERS(__VA_ARGS__))
int session_send(struct session *session, const struct sql *sql, const char *const *parameters);
/* Runs the statement that `writer` returns as text, if it returns a row. DDL takes no parameters. */
#define session_run_written(session, writer, ...) session_send_written(session, writer, SESSION_PARAMETERS(__VA_ARGS__))
void session_send_written(struct session *session, const struct sql *writer, const char *const *parameters);

/* A column of the last statement's result, by default of its first row; "" or 0 if there is no such row. */
const char *session_text_at(const struct session *session, int row, const char *column);
#define session_text(session, column) session_text_at(session, 0, column)
#define session_int(session, column) g_ascii_strtoll(session_text(session, column), NULL, 10)

/* A SCRAM verifier, which keeps the password out of the server's log. Empty if `password` is NULL. */
const char *session_hash_password(struct session *session, struct arena *arena, const char *role, const char *password);

/* Whether the failure has ended the connection, or left it waiting. Its last statement may yet have taken effect. */
bool session_is_lost(const struct session *session);
/* Forgets a failure, unless the session is lost. Returns whether it can be used. */
bool session_recover(struct session *session);

/* False, with the failure, if there was one. */
MUST_CHECK bool session_check(const struct session *session, struct error *err);
