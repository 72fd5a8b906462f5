#include "common/postgres/session.h"

#include "common/base/clock.h"
#include "common/postgres/transport.h"
#include "common/postgres/url.h"

#define CONNECT_TIMEOUT SECONDS(10)

static void fail(struct session *session, const char *action, const char *reason) {
    if (session->failed)
        return;
    session->failed = true;
    error_set(&session->failure, "%s: %s", action, reason);
    g_strdelimit(session->failure.message, "\n\t", ' ');
}

struct session session_open(const char *url, const char *database, int64_t timeout) {
    struct session session = {.timeout = timeout};
    if (!url_is_valid(url)) { /* libpq's own message would quote the password */
        fail(&session, "could not connect", "the URL is not a Postgres connection string");
        return session;
    }
    SCOPED(arena) arena = {0};
    session.connection =
        transport_connect(url, database ? database : url_shadow_database(&arena, url), "orderly", CONNECT_TIMEOUT);
    if (PQstatus(session.connection) != CONNECTION_OK || PQsetnonblocking(session.connection, true) != 0)
        fail(&session, "could not connect", PQerrorMessage(session.connection));
    return session;
}

void session_drop(struct session *session) {
    PQclear(session->result);
    PQfinish(session->connection);
}

static bool await_result(struct session *session, const char *action, int64_t deadline) {
    const struct short_text limit = duration_format(session->timeout);
    g_autofree char *on_timeout =
        g_strconcat("no answer within ", session->timeout_setting ? session->timeout_setting : limit.text, NULL);
    const char *failure = transport_await(session->connection, deadline, on_timeout, true);
    if (failure)
        fail(session, action, failure);
    return !failure;
}

static bool is_at_end(const struct session *session) {
    PGresult *more = PQgetResult(session->connection);
    const bool is_over = more == NULL;
    PQclear(more);
    return is_over;
}

int session_send(struct session *session, const struct sql *sql, const char *const *parameters) {
    if (session->failed)
        return 0;
    const int count = (int)g_strv_length((char **)parameters);
    if (!(count ? PQsendQueryParams(session->connection, sql->text, count, NULL, parameters, NULL, NULL, 0)
                : PQsendQuery(session->connection, sql->text)))
        fail(session, sql->name, PQerrorMessage(session->connection));
    const int64_t deadline = clock_monotonic() + session->timeout;
    while (!session->failed && await_result(session, sql->name, deadline)) {
        PGresult *result = PQgetResult(session->connection);
        if (!result)
            return PQntuples(session->result);
        PQclear(session->result);
        session->result = result;
        const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
        const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
        if (PQresultStatus(result) != PGRES_FATAL_ERROR)
            continue;
        fail(session, sql->name, message ? message : PQresultErrorMessage(result));
        /* After a mere ERROR, the server says that it is ready for more. */
        if (g_strcmp0(PQresultErrorField(result, PG_DIAG_SEVERITY_NONLOCALIZED), "ERROR") == 0 && state &&
            await_result(session, sql->name, deadline) && is_at_end(session))
            g_strlcpy(session->state, state, sizeof session->state);
    }
    return 0;
}

void session_send_written(struct session *session, const struct sql *writer, const char *const *parameters) {
    if (session_send(session, writer, parameters) == 0)
        return;
    g_autofree char *text = g_strdup(PQgetvalue(session->result, 0, 0));
    session_run(session, (&(struct sql){writer->name, text}));
}

const char *session_text_at(const struct session *session, int row, const char *column) {
    const PGresult *result = session->result;
    return session->failed || row >= PQntuples(result) ? "" : PQgetvalue(result, row, PQfnumber(result, column));
}

const char *session_hash_password(struct session *session, struct arena *arena, const char *role,
                                  const char *password) {
    if (!password || session->failed)
        return "";
    char *verifier = PQencryptPasswordConn(session->connection, password, role, "scram-sha-256");
    if (!verifier)
        g_error("could not hash a password: %s", PQerrorMessage(session->connection));
    return arena_defer(arena, PQfreemem, verifier);
}

bool session_is_lost(const struct session *session) {
    return session->failed && !*session->state;
}

bool session_recover(struct session *session) {
    session->failed = session_is_lost(session);
    *session->state = '\0';
    return !session->failed;
}

bool session_check(const struct session *session, struct error *err) {
    if (session->failed)
        *err = session->failure;
    return !session->failed;
}
