#include "common/postgres/transport.h"

#include "common/base/clock.h"
#include "common/base/stop.h"

#include <glib.h>
#include <poll.h>
#include <string.h>

static void ignore_notice(G_GNUC_UNUSED void *context, G_GNUC_UNUSED const char *message) {
}

/* A host that vanishes without a word is given up after 4 s. The URL overrides what comes before it. */
static PGconn *connect_to(const char *url, const char *database, const char *application, int64_t timeout,
                          const char *kind) {
    g_autofree char *seconds = g_strdup_printf("%" G_GINT64_FORMAT, timeout / 1000);
    const char *const options[][2] = {{"connect_timeout", seconds},
                                      {"keepalives_idle", "2"},
                                      {"keepalives_interval", "1"},
                                      {"tcp_user_timeout", "4000"},
                                      {"target_session_attrs", kind},
                                      {"client_encoding", "UTF8"},
                                      {"application_name", application},
                                      {"dbname", url},
                                      {"dbname", database}};
    const char *keys[G_N_ELEMENTS(options) + 1] = {0}, *values[G_N_ELEMENTS(options) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        keys[i] = options[i][0];
        values[i] = options[i][1];
    }
    PGconn *connection = PQconnectdbParams(keys, values, true);
    PQsetNoticeProcessor(connection, ignore_notice, NULL);
    return connection;
}

static bool accepts_writes(PGconn *connection, int64_t timeout) {
    const int64_t deadline = clock_monotonic() + timeout;
    bool is_writable = false;
    if (!PQsendQuery(connection, "SELECT WHERE current_setting('transaction_read_only') = 'off'"))
        return false;
    while (!transport_await(connection, deadline, "no answer", false)) {
        PGresult *result = PQgetResult(connection);
        if (!result)
            return is_writable;
        is_writable = PQntuples(result) > 0;
        PQclear(result);
    }
    return false;
}

PGconn *transport_connect(const char *url, const char *database, const char *application, int64_t timeout) {
    PGconn *connection = connect_to(url, database, application, timeout, "read-write");
    if (!strstr(PQerrorMessage(connection), "session is read-only"))
        return connection;
    /* PgBouncer goes on saying so after its server was promoted. */
    PGconn *second = connect_to(url, database, application, timeout, "any");
    const bool is_better = accepts_writes(second, timeout);
    PQfinish(is_better ? connection : second);
    return is_better ? second : connection;
}

/* TCP settings cannot set the deadline: a frozen server's kernel answers. */
const char *transport_await(PGconn *connection, int64_t deadline, const char *on_timeout, bool is_interruptible) {
    while (PQisBusy(connection)) {
        const int unsent = PQflush(connection);
        if (unsent >= 0 && !PQisBusy(connection))
            break;
        struct pollfd waits[] = {
            {.fd = PQsocket(connection), .events = unsent ? POLLIN | POLLOUT : POLLIN},
            {.fd = stop_descriptor(), .events = POLLIN},
        };
        if (unsent >= 0 && poll(waits, is_interruptible ? 2 : 1, (int)MAX(deadline - clock_monotonic(), 0)) == 0)
            return on_timeout;
        if (is_interruptible && stop_is_requested())
            return "interrupted";
        if (unsent < 0 || !PQconsumeInput(connection))
            return PQerrorMessage(connection);
    }
    return NULL;
}
