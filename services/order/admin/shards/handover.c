/* The changes of ownership. Each is one message to one database, so that a mover that stalls holds no lock. */
#include "services/order/admin/shards/internal.h"

#include <signal.h>

#define LONGEST_LAG SECONDS(1)   /* at which a freeze may begin */
#define LONGEST_PAUSE SECONDS(2) /* after which the switch is given up; one statement may add as much again */
#define LONGEST_LOCK_WAIT SECONDS(15)
#define LONGEST_CHASE MINUTES(10)

/* Ctrl-C, a closed terminal or a closed pipe must not leave buyers paused. They take effect after the pause. */
void hold_signals(bool are_held) {
    sigset_t signals;
    sigemptyset(&signals);
    for (const int *number = (const int[]){SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGTSTP, 0}; *number; number++)
        sigaddset(&signals, *number);
    sigprocmask(are_held ? SIG_BLOCK : SIG_UNBLOCK, &signals, NULL);
}

static bool await_small_lag(struct move *move, struct error *err) {
    for (const int64_t deadline = clock_monotonic() + LONGEST_CHASE; clock_monotonic() < deadline;) {
        const int64_t began = clock_monotonic();
        if (!catch_up(move, INT64_MAX, err))
            return false;
        if (clock_monotonic() - began <= LONGEST_LAG)
            return true;
    }
    return error_set(err, "%s cannot keep up with the changes. Move fewer shards at once, or at a quieter time",
                     move->target->database->name);
}

bool move_freeze(struct move *move, struct error *err) {
    if (!await_small_lag(move, err))
        return false;
    hold_signals(true);
    if (!endpoint_run_when_free(move->source, &sql_freeze_shards, clock_monotonic() + LONGEST_LOCK_WAIT, err))
        return false;
    move->frozen_at = clock_monotonic();
    return true;
}

/* What the target needs beside the copied tables. It does no harm there if the move is aborted. */
static bool carry_over(struct move *move, struct error *err) {
    const struct session *read = &move->source->session;
    return endpoint_run(move->source, err, &sql_read_handover) &&
           endpoint_run(move->target, err, &sql_save_handover, session_text(read, "swept_to"),
                        session_text(read, "buyers"), session_text(read, "messages"));
}

static bool commit_switch(struct move *move, int64_t deadline, struct error *err) {
    if (!endpoint_run(move->source, err, &sql_enter_doubt))
        return false;
    if (!*session_text(&move->source->session, "name"))
        return error_set(err, "%s no longer has the shards frozen", move->source->database->name);
    move->is_in_doubt = true;
    return endpoint_run_when_free(move->target, &sql_take_shards, deadline, err);
}

bool move_switch(struct move *move, struct error *err) {
    const int64_t deadline = clock_monotonic() + LONGEST_PAUSE, usual_timeout = move->target->session.timeout;
    hold_signals(true);
    move->target->session.timeout = LONGEST_PAUSE;
    const bool has_switched = catch_up(move, deadline, err) && verify_newest_orders(move, err) &&
                              carry_over(move, err) && commit_switch(move, deadline, err);
    move->target->session.timeout = usual_timeout;
    return has_switched;
}

bool move_release(struct move *move, struct error *err) {
    return endpoint_run_when_free(move->source, &sql_release_shards, clock_monotonic() + LONGEST_LOCK_WAIT, err);
}

/* A session that lives holds the mover's lock, so no earlier mover's switch can still be on its way. */
bool move_can_thaw(const struct move *move) {
    const bool target_would_know = move->target->was_read && !session_is_lost(&move->target->session);
    return move->done == STEP_FREEZE && (!move->is_in_doubt || target_would_know);
}

bool move_thaw(struct move *move, struct error *err) {
    session_recover(&move->source->session);
    if (!endpoint_run_when_free(move->source, &sql_thaw_shards, clock_monotonic() + LONGEST_LOCK_WAIT, err))
        return false;
    move->done = STEP_VERIFY;
    move->is_in_doubt = false;
    return true;
}
