#include "common/postgres/transport.h"

#include "common/base/clock.h"
#include "common/base/stop.h"

#include <glib.h>
#include <poll.h>

static void ignore_notice(G_GNUC_UNUSED void *context, G_GNUC_UNUSED const char *message) {
}

PGconn *transport_connect(const char *url, const char *database, const char *application, int64_t timeout) {
    g_autofree char *seconds = g_strdup_printf("%" G_GINT64_FORMAT, timeout / 1000);
    /* The URL overrides what comes before it. */
    const char *keys[] = {
        "connect_timeout", "target_session_attrs", "client_encoding", "application_name", "dbname", "dbname", NULL};
    const char *values[] = {seconds, "read-write", "UTF8", application, url, database, NULL};
    PGconn *connection = PQconnectdbParams(keys, values, true);
    PQsetNoticeProcessor(connection, ignore_notice, NULL);
    return connection;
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
