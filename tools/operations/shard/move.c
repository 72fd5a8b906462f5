#include "tools/operations/shard/move.h"

#include "common/base/clock.h"
#include "tools/operations/shard/steps.h"
#include "tools/operations/sql/shard.h"

#include <inttypes.h>
#include <stdio.h>

enum { MAX_FREEZES = 5, RECONNECT_PAUSE_MS = 200, MAX_OUTAGES = 20 };

#define LONGEST_OUTAGE SECONDS(30)

struct move move_new(struct survey *survey, const struct transfer *transfer) {
    return (struct move){
        .name = arena_printf(&survey->arena, "orderly_move_%08x%08x", g_random_int(), g_random_int()),
        .shards = transfer->shards,
        .source = &survey->sites[transfer->from],
        .target = &survey->sites[transfer->to],
        .arena = &survey->arena,
        .unprinted = arena_string(&survey->arena),
    };
}

static bool record(struct move *move, struct site *site, struct error *err) {
    struct arena *arena = move->arena;
    session_run(&site->session, &sql_record_move, move->name, shards_as_bigint(arena, move->shards),
                arena_printf(arena, "%" PRId64, move->source->database->number),
                arena_printf(arena, "%" PRId64, move->target->database->number));
    site->move_name = move->name;
    return site_check(site, err);
}

static bool forget(const struct move *move, struct site *site, struct error *err) {
    session_run(&site->session, &sql_forget_move, move->name);
    site->move_name = "";
    return site_check(site, err);
}

bool move_begin(struct move *move, struct error *err) {
    if (session_run(&move->source->session, &sql_find_unlimited_slots))
        (void)fprintf(stderr,
                      "orderly: max_slot_wal_keep_size is not set on %s, so its disk fills with WAL for as "
                      "long as a move is left unfinished\n",
                      move->source->database->name);
    return record(move, move->source, err) && record(move, move->target, err);
}

static bool step_clean(struct move *move, struct error *err) {
    return (!site_has_record(move->source, move) || delete_rows(move, move->source, err)) &&
           forget(move, move->source, err) && forget(move, move->target, err);
}

static const struct {
    bool (*take)(struct move *move, struct error *err);
    bool records_itself;
    const char *outcome;
} steps[STEP_COUNT] = {
    [STEP_PREPARE] = {step_prepare, false, "made the publication, slot and subscription"},
    [STEP_COPY] = {step_copy, false, "the target has a copy, and follows the changes"},
    [STEP_VERIFY] = {step_verify, false, "counts and checksums agree"},
    [STEP_FREEZE] = {step_freeze, true, "the shards' buyers are paused"},
    [STEP_SWITCH] = {step_switch, true, "the target serves the shards"},
    [STEP_RELEASE] = {step_release, true, "the source forwards their messages"},
    [STEP_UNSUBSCRIBE] = {step_unsubscribe, false, "dropped the subscription, slot and publication"},
    [STEP_CLEAN] = {step_clean, true, "deleted the source's copy"},
};

static bool take_step(struct move *move, struct error *err) {
    const enum move_step step = move->done + 1;
    move->rows = 0;
    if (!steps[step].take(move, err))
        return error_wrap(err, "%s failed", move_step_names[step]);
    if (!steps[step].records_itself) {
        session_run(&move->source->session, &sql_save_move_step, move_step_names[step]);
        session_run(&move->target->session, &sql_save_move_step, move_step_names[step]);
        if (!move_check(move, err))
            return false;
    }
    move->done = step;
    g_string_append_printf(move->unprinted, "%-12s %s", move_step_names[step], steps[step].outcome);
    if (move->rows)
        g_string_append_printf(move->unprinted, ": %" PRId64 " rows", move->rows);
    if (step == STEP_SWITCH && move->frozen_at)
        g_string_append_printf(move->unprinted, ", after a pause of %" PRId64 " ms",
                               clock_monotonic() - move->frozen_at);
    g_string_append_c(move->unprinted, '\n');
    if (step == STEP_RELEASE)
        hold_signals(false);
    report_unless_paused(move);
    return true;
}

/* Whatever fails, the buyers are served again if that is safe. */
static bool advance(struct move *move, enum move_step until, struct error *err) {
    move->reported_at = clock_monotonic();
    for (int freezes = 1; move->done < until;) {
        if (move_check(move, err) && take_step(move, err))
            continue;
        struct error of_thaw;
        const bool has_thawed = can_thaw(move) && thaw(move, &of_thaw);
        hold_signals(false);
        report_now(move);
        if (has_thawed)
            (void)fprintf(stderr, "orderly: the source serves the shards again, because %s\n", err->message);
        if (!has_thawed || err->kind != ERROR_RACE || freezes++ == MAX_FREEZES)
            return false;
    }
    report_now(move);
    return true;
}

static bool is_same(const struct move *move, const struct transfer *transfer) {
    return move->shards == transfer->shards && move->target->database->number == transfer->to;
}

static bool none_is_unfinished(const struct survey *survey, struct error *err) {
    for (size_t i = 0; i < MAX_ORDER_DATABASES; i++)
        if (!site_check(&survey->sites[i], err))
            return error_wrap(err, "found no unfinished move on the other databases");
    puts("No move is unfinished.");
    return true;
}

struct resumption {
    struct transfer transfer; /* has no shards until the move is known */
    enum move_step until;
    bool is_announced, was_connected, is_outage;
};

/* The move has no record any more, so it has ended one way or the other. */
static bool has_arrived(const struct survey *survey, struct resumption *run, struct error *err) {
    const struct site *source = &survey->sites[run->transfer.from], *target = &survey->sites[run->transfer.to];
    run->is_outage = !site_check(source, err) || !site_check(target, err);
    return !run->is_outage && ((target->shards & run->transfer.shards) == run->transfer.shards ||
                               error_set(err, "someone else has aborted the move"));
}

/* A target that has forgotten what the source remembers of it must not cost the source its rows. */
static bool records_agree(struct move *move, struct error *err) {
    struct site *target = move->target;
    if (!site_has_record(target, move) && move->done == STEP_PLAN)
        return record(move, target, err);
    const bool serves_them = (target->shards & move->shards) == move->shards;
    return (site_has_record(target, move) && serves_them == (move->done >= STEP_SWITCH)) ||
           error_set(err, "%s and %s disagree on the move. Was one restored from a backup?",
                     move->source->database->name, target->database->name);
}

static bool go_on_with(struct move *move, struct resumption *run, struct error *err) {
    struct site *source = move->source, *target = move->target;
    if (!run->is_announced)
        printf("Moving %s. If this is interrupted, run `orderly shard move --resume` or `--abort`.\n",
               move_describe(move));
    (void)fflush(stdout);
    run->is_announced = true;
    run->was_connected = source->was_read && target->was_read;
    if ((run->was_connected && !records_agree(move, err)) || !advance(move, run->until, err)) {
        run->is_outage = session_is_lost(&source->session) || session_is_lost(&target->session);
        return false;
    }
    if (move->done == STEP_CLEAN)
        printf("Moved %s.\n", move_describe(move));
    else
        printf("Stopped after `%s`. The move is unfinished.\n", move_step_names[move->done]);
    return true;
}

static bool resume_once(struct resumption *run, struct error *err) {
    SCOPED(survey) survey = {0};
    run->was_connected = false;
    if (!survey_take_charge(&survey, err)) /* after an outage, our own last session may still have the lock */
        return false;
    EACH (move, survey.moves) {
        if (run->transfer.shards && !is_same(move, &run->transfer))
            continue;
        run->is_outage = false;
        if (move->is_aborting)
            return error_set(err, "the move of %s is being aborted. Run `orderly shard move --abort`",
                             move_describe(move));
        run->transfer = (struct transfer){move->shards, (unsigned)move->source->database->number,
                                          (unsigned)move->target->database->number};
        return go_on_with(move, run, err);
    }
    return run->transfer.shards ? has_arrived(&survey, run, err) : none_is_unfinished(&survey, err);
}

bool move_resume(const struct transfer *begun, enum move_step until, struct error *err) {
    struct resumption run = {begun ? *begun : (struct transfer){0}, until};
    int64_t give_up_at = 0;
    for (int outages = 0; !resume_once(&run, err); g_usleep(RECONNECT_PAUSE_MS * G_TIME_SPAN_MILLISECOND)) {
        if (run.is_outage && (run.was_connected || outages == 0)) {
            (void)fprintf(stderr, "orderly: reconnecting, because %s\n", err->message);
            give_up_at = clock_monotonic() + LONGEST_OUTAGE;
            outages++;
        }
        if (!run.is_outage || clock_monotonic() > give_up_at || outages > MAX_OUTAGES)
            return run.transfer.shards && error_wrap(err, "the move is unfinished (see `orderly shard list`)");
    }
    return true;
}

/* The source comes first and needs no target, since it has the buyers and the slot. */
static bool undo(struct move *move, struct error *err) {
    struct site *source = move->source, *target = move->target;
    if (move->done >= STEP_SWITCH)
        return error_set(err, "it has switched. Run `orderly shard move --resume`; then the shards can be moved back");
    if (!site_check(source, err))
        return false;
    if (move->done == STEP_FREEZE && !can_thaw(move))
        return error_set(err, "only %s knows whether it has switched, and it is down", target->database->name);
    if (move->done == STEP_FREEZE && !thaw(move, err))
        return false;
    session_run(&source->session, &sql_begin_abort, move->name);
    if (!site_check(source, err) || !step_unsubscribe(move, err) || !forget(move, source, err))
        return false;
    if (!site_check(target, err))
        return error_wrap(err, "%s serves the shards and has no slot, but the target needs `--abort` once it is back",
                          source->database->name);
    move->reported_at = clock_monotonic();
    return !site_has_record(target, move) || (delete_rows(move, target, err) && forget(move, target, err));
}

bool move_abort(struct error *err) {
    SCOPED(survey) survey = {0};
    if (!survey_take_charge(&survey, err))
        return false;
    if (survey.moves.count == 0)
        return none_is_unfinished(&survey, err);
    struct move *move = survey.moves.at;
    EACH (each, survey.moves) /* what a target that was down has left over comes before a newer move */
        if (each->is_aborting)
            move = each;
    if (!undo(move, err))
        return error_wrap(err, "could not abort the move of %s", move_describe(move));
    printf("Aborted the move of %s.\n", move_describe(move));
    return true;
}
