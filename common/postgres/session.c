#include "tools/operations/database/session.h"

#include "common/base/clock.h"
#include "common/base/shadow.h"
#include "common/base/stop.h"
#include "common/postgres/db.h"
#include "tools/operations/database/postgres_url.h"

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
    if (!url_is_sound(url)) { /* libpq's own message would quote the password */
        fail(&session, "could not connect", "the URL is not a Postgres connection string");
        return session;
    }
    SCOPED(arena) arena = {0};
    const char *keys[] = {
        "connect_timeout", "target_session_attrs", "client_encoding", "application_name", "dbname", "dbname", NULL};
    const char *values[] = {
        "10", "read-write", "UTF8", "orderly", url, database ? database : db_shadow_database(&arena, url), NULL};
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
            const struct short_text limit = duration_format(session->timeout);
            g_autofree char *silence = g_strconcat(
                "no answer within ", session->timeout_setting ? session->timeout_setting : limit.text, NULL);
            fail(session, step, ready == 0 ? silence : "interrupted");
            return false;
        }
        if (unsent < 0 || !PQconsumeInput(session->connection)) {
            fail(session, step, PQerrorMessage(session->connection));
            return false;
        }
    }
    return true;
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

void session_run_result(struct session *session, const char *name) {
    if (session->failed || PQntuples(session->result) == 0)
        return;
    g_autofree char *text = g_strdup(PQgetvalue(session->result, 0, 0));
    session_run(session, (&(struct sql){name, text}));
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
