#include "tools/operations/shard/site.h"

#include "common/base/clock.h"
#include "common/base/random.h"
#include "common/postgres/url.h"
#include "tools/operations/schemas.h"

#include <string.h>

enum { FIRST_RETRY_PAUSE_MS = 50, LONGEST_RETRY_PAUSE_MS = 500 };

const char *site_admin_url(struct arena *arena, const struct order_database *database) {
    const char *service_url = order_urls[database->number], *url = order_admin_urls[database->number];
    if (!*url && urls_share_a_server(shared_admin_url, service_url))
        url = shared_admin_url;
    return *url && url_is_valid(url) ? url_with(arena, url, url_database(arena, service_url), NULL, NULL) : NULL;
}

bool site_check(const struct site *site, struct error *err) {
    return session_check(&site->session, err) || error_wrap(err, "%s", site->database->name);
}

bool site_run_when_free(struct site *site, const struct sql *sql, int64_t deadline, struct error *err) {
    for (int64_t failures = 0;; failures++) {
        session_run(&site->session, sql);
        if (site_check(site, err))
            return true;
        if (strcmp(site->session.state, LOCK_NOT_AVAILABLE) != 0 && strcmp(site->session.state, OBJECT_IN_USE) != 0)
            return false;
        session_recover(&site->session);
        if (clock_monotonic() > deadline) {
            err->kind = ERROR_RACE;
            return error_wrap(err, "a long transaction, such as pg_dump's, is in the way");
        }
        /* Buyers who queued behind the attempt get their turn. */
        g_usleep((gulong)backoff(FIRST_RETRY_PAUSE_MS, LONGEST_RETRY_PAUSE_MS, failures) * G_TIME_SPAN_MILLISECOND);
    }
}
