#include "common/clock.h"
#include "shard_statements.h"
#include "tools/cli/shard/steps.h"

#include <stdio.h>
#include <string.h>

enum { REPORT_EVERY_MS = 2000, LONGEST_RETRY_PAUSE_MS = 500, FIRST_RETRY_PAUSE_MS = 50 };

bool move_check(const struct move *move, struct error *err) {
    return site_check(move->source, err) && site_check(move->target, err);
}

void report_progress(struct move *move, const char *format, ...) {
    if (clock_monotonic() - move->reported_at < REPORT_EVERY_MS)
        return;
    move->reported_at = clock_monotonic();
    session_run(&move->source->session, &sql_stay_mover);
    session_run(&move->target->session, &sql_stay_mover);
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    printf("  ... %s\n", text);
    (void)fflush(stdout);
}

bool run_when_free(struct site *site, const struct sql *sql, int64_t deadline, struct error *err) {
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
