#include "tools/cli/session.h"

#include "common/clock.h"
#include "common/shadow.h"
#include "common/stop.h"

#include <poll.h>

static void fail(struct session *session, const char *step, const char *reason) {
    if (session->failed)
        return;
    session->failed = true;
    error_set(&session->failure, "%s: %s", step, reason);
    g_strdelimit(session->failure.message, "\n\t", ' ');
}

static void ignore_notice(G_GNUC_UNUSED void *context, G_GNUC_UNUSED const char *message) {
}

struct session session_open(const char *url, const char *database, int64_t timeout) {
    struct session session = {.timeout = timeout};
    PQconninfoOption *parsed = PQconninfoParse(url, NULL);
    if (!parsed) { /* libpq's own message would quote the password */
        fail(&session, "could not connect", "the URL is not a Postgres connection string");
        return session;
    }
    PQconninfoFree(parsed);
    SCOPED(arena) arena = {0};
    const char *keys[] = {
        "connect_timeout", "target_session_attrs", "client_encoding", "application_name", "dbname", "dbname", NULL};
    const char *values[] = {
        "10", "read-write", "UTF8", "orderly", url, database ? database : shadow_database(&arena, url), NULL};
    session.connection = PQconnectdbParams(keys, values, true);
    if (PQstatus(session.connection) != CONNECTION_OK || PQsetnonblocking(session.connection, true) != 0)
        fail(&session, "could not connect", PQerrorMessage(session.connection));
    PQsetNoticeProcessor(session.connection, ignore_notice, NULL);
    return session;
}

void session_drop(struct session *session) {
    PQclear(session->result);
    PQfinish(session->connection);
}

static bool await_result(struct session *session, const char *step, int64_t deadline) {
    while (PQisBusy(session->connection)) {
        const int unsent = PQflush(session->connection);
        if (unsent >= 0 && !PQisBusy(session->connection))
            break;
        struct pollfd waits[] = {
            {.fd = PQsocket(session->connection), .events = unsent ? POLLIN | POLLOUT : POLLIN},
            {.fd = stop_descriptor(), .events = POLLIN},
        };
        const int ready = unsent < 0 ? 1 : poll(waits, G_N_ELEMENTS(waits), (int)MAX(deadline - clock_monotonic(), 0));
        if (ready == 0 || stop_is_requested()) {
            fail(session, step, ready == 0 ? "no answer within ORDERLY_MIGRATE_TIMEOUT" : "interrupted");
            return false;
        }
        if (unsent < 0 || !PQconsumeInput(session->connection)) {
            fail(session, step, PQerrorMessage(session->connection));
            return false;
        }
    }
    return true;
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
        if (PQresultStatus(result) == PGRES_FATAL_ERROR)
            fail(session, sql->name, message ? message : PQresultErrorMessage(result));
    }
    return 0;
}

void session_run_result(struct session *session, const char *name) {
    if (session->failed || PQntuples(session->result) == 0)
        return;
    g_autofree char *text = g_strdup(PQgetvalue(session->result, 0, 0));
    session_run(session, (&(struct sql){name, text}));
}

bool session_check(const struct session *session, struct error *err) {
    if (session->failed)
        *err = session->failure;
    return !session->failed;
}
