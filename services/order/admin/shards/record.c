#include "common/base/clock.h"
#include "tools/operations/shard/steps.h"
#include "tools/operations/sql/shard.h"

#include <stdio.h>

enum { REPORT_EVERY_MS = 2000 };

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
    g_string_append_printf(move->unprinted, "  ... %s\n", text);
    report_unless_paused(move);
}

void report_unless_paused(struct move *move) {
    if (move->done != STEP_FREEZE && move->done != STEP_SWITCH)
        report_now(move);
}

void report_now(struct move *move) {
    (void)fputs(move->unprinted->str, stdout);
    (void)fflush(stdout);
    g_string_truncate(move->unprinted, 0);
}
