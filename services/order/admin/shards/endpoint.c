#include "common/base/random.h"
#include "services/order/admin/shards/internal.h"

#include <string.h>

#define OBJECT_IN_USE "55006" /* a SQLSTATE */

enum { FIRST_RETRY_PAUSE_MS = 50, LONGEST_RETRY_PAUSE_MS = 500 };

bool endpoint_check(const struct endpoint *endpoint, struct error *err) {
    return session_check(&endpoint->session, err) || error_wrap(err, "%s", endpoint->database->name);
}

bool endpoint_run_when_free(struct endpoint *endpoint, const struct sql *sql, int64_t deadline, struct error *err) {
    for (int64_t failures = 0;; failures++) {
        if (endpoint_run(endpoint, err, sql))
            return true;
        if (strcmp(endpoint->session.state, LOCK_NOT_AVAILABLE) != 0 &&
            strcmp(endpoint->session.state, OBJECT_IN_USE) != 0)
            return false;
        session_recover(&endpoint->session);
        if (clock_monotonic() > deadline) {
            err->kind = ERROR_RACE;
            return error_wrap(err, "a long transaction, such as pg_dump's, is in the way");
        }
        /* Buyers who queued behind the attempt get their turn. */
        g_usleep((gulong)backoff(FIRST_RETRY_PAUSE_MS, LONGEST_RETRY_PAUSE_MS, failures) * G_TIME_SPAN_MILLISECOND);
    }
}
