#include "tools/operations/shard/move.h"

#include "common/base/random.h"
#include "common/postgres/url.h"
#include "tools/operations/schemas.h"

#include <inttypes.h>
#include <stdio.h>

enum { MAX_FREEZES = 5, RECONNECT_PAUSE_MS = 200, MAX_OUTAGES = 20 };

#define LONGEST_OUTAGE SECONDS(30)

bool topology_take_charge(struct topology *topology, struct error *err) {
    struct arena *arena = &topology->arena;
    const char *admin_urls[MAX_ORDER_DATABASES] = {0};
    for (size_t i = 0; i < MAX_ORDER_DATABASES; i++) {
        const char *url = order_admin_urls[i];
        if (!*url && urls_share_a_server(shared_admin_url, order_urls[i]))
            url = shared_admin_url;
        if (*order_urls[i] && *url && url_is_valid(url)) /* to the order database, whichever the setting names */
            admin_urls[i] = url_with(arena, url, url_database(arena, order_urls[i]), NULL, NULL);
    }
    return topology_read(topology, order_urls, admin_urls, err);
}

static GString *unprinted;

static void print_now(void) {
    (void)fputs(unprinted->str, stdout);
    (void)fflush(stdout);
    g_string_truncate(unprinted, 0);
}

/* A full pipe or a terminal on hold makes printing wait, and paused buyers must not wait with it. */
static void report(const struct move *move, const char *line) {
    g_string_append_printf(unprinted, "%s\n", line);
    if (move->done != STEP_FREEZE && move->done != STEP_SWITCH)
        print_now();
}

static void begin_reporting(struct move *move) {
    unprinted = arena_string(move->arena);
    move->reported_at = clock_monotonic();
    move->report = report;
}

struct move move_new(struct topology *topology, const struct transfer *transfer) {
    return (struct move){
        .name = arena_printf(&topology->arena, "orderly_move_%016" PRIx64, (uint64_t)random_below(INT64_MAX)),
        .shards = transfer->shards,
        .source = &topology->endpoints[transfer->from],
        .target = &topology->endpoints[transfer->to],
        .arena = &topology->arena,
    };
}

bool move_begin(struct move *move, struct error *err) {
    if (move_may_fill_disk(move))
        (void)fprintf(stderr,
                      "orderly: max_slot_wal_keep_size is not set on %s, so its disk fills with WAL for as "
                      "long as a move is left unfinished\n",
                      move->source->database->name);
    return move_record(move, move->source, err) && move_record(move, move->target, err);
}

static bool clean(struct move *move, struct error *err) {
    return move_delete_rows(move, move->source, err) && move_forget(move, move->source, err) &&
           move_forget(move, move->target, err);
}

static const struct {
    bool (*take)(struct move *move, struct error *err);
    bool records_itself;
    const char *outcome;
} steps[STEP_COUNT] = {
    [STEP_PREPARE] = {move_prepare, false, "made the publication, slot and subscription"},
    [STEP_COPY] = {move_copy, false, "the target has a copy, and follows the changes"},
    [STEP_VERIFY] = {move_verify, false, "counts and checksums agree"},
    [STEP_FREEZE] = {move_freeze, true, "the shards' buyers are paused"},
    [STEP_SWITCH] = {move_switch, true, "the target serves the shards"},
    [STEP_RELEASE] = {move_release, true, "the source forwards their messages"},
    [STEP_UNSUBSCRIBE] = {move_unsubscribe, false, "dropped the subscription, slot and publication"},
    [STEP_CLEAN] = {clean, true, "deleted the source's copy"},
};

static bool take_step(struct move *move, struct error *err) {
    const enum move_step step = move->done + 1;
    move->rows = 0;
    if (!steps[step].take(move, err))
        return error_wrap(err, "%s failed", move_step_names[step]);
    if (!steps[step].records_itself && !move_record_step(move, step, err))
        return false;
    move->done = step;
    GString *line = arena_string(move->arena);
    g_string_printf(line, "%-12s %s", move_step_names[step], steps[step].outcome);
    if (move->rows)
        g_string_append_printf(line, ": %" PRId64 " rows", move->rows);
    if (step == STEP_SWITCH && move->frozen_at)
        g_string_append_printf(line, ", after a pause of %" PRId64 " ms", clock_monotonic() - move->frozen_at);
    if (step == STEP_RELEASE)
        hold_signals(false);
    report(move, line->str);
    return true;
}

/* Whatever fails, the buyers are served again if that is safe. */
static bool advance(struct move *move, enum move_step until, struct error *err) {
    begin_reporting(move);
    for (int freezes = 1; move->done < until;) {
        if (move_check(move, err) && take_step(move, err))
            continue;
        struct error of_thaw;
        const bool has_thawed = move_can_thaw(move) && move_thaw(move, &of_thaw);
        hold_signals(false);
        print_now();
        if (has_thawed)
            (void)fprintf(stderr, "orderly: the source serves the shards again, because %s\n", err->message);
        if (!has_thawed || err->kind != ERROR_RACE || freezes++ == MAX_FREEZES)
            return false;
    }
    print_now();
    return true;
}

static bool is_same(const struct move *move, const struct transfer *transfer) {
    return move->shards == transfer->shards && move->target->database->number == transfer->to;
}

static bool none_is_unfinished(const struct topology *topology, struct error *err) {
    if (!topology_check(topology, err))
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
static bool has_arrived(const struct topology *topology, struct resumption *run, struct error *err) {
    const struct endpoint *source = &topology->endpoints[run->transfer.from],
                          *target = &topology->endpoints[run->transfer.to];
    run->is_outage = !endpoint_check(source, err) || !endpoint_check(target, err);
    return !run->is_outage && ((target->shards & run->transfer.shards) == run->transfer.shards ||
                               error_set(err, "someone else has aborted the move"));
}

/* A target that has forgotten what the source remembers of it must not cost the source its rows. */
static bool records_agree(struct move *move, struct error *err) {
    struct endpoint *target = move->target;
    if (!endpoint_has_record(target, move) && move->done == STEP_PLAN)
        return move_record(move, target, err);
    const bool serves_them = (target->shards & move->shards) == move->shards;
    return (endpoint_has_record(target, move) && serves_them == (move->done >= STEP_SWITCH)) ||
           error_set(err, "%s and %s disagree on the move. Was one restored from a backup?",
                     move->source->database->name, target->database->name);
}

static bool go_on_with(struct move *move, struct resumption *run, struct error *err) {
    struct endpoint *source = move->source, *target = move->target;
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
    SCOPED(topology) topology = {0};
    run->was_connected = false;
    if (!topology_take_charge(&topology, err)) /* after an outage, our own last session may still have the lock */
        return false;
    EACH (move, topology.moves) {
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
    return run->transfer.shards ? has_arrived(&topology, run, err) : none_is_unfinished(&topology, err);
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
            return run.transfer.shards ? error_wrap(err, "the move is unfinished (see `orderly shard list`)") : false;
    }
    return true;
}

/* The source comes first and needs no target, since it has the buyers and the slot. */
static bool undo(struct move *move, struct error *err) {
    struct endpoint *source = move->source, *target = move->target;
    if (move->done >= STEP_SWITCH)
        return error_set(err, "it has switched. Run `orderly shard move --resume`; then the shards can be moved back");
    if (!endpoint_check(source, err))
        return false;
    if (move->done == STEP_FREEZE && !move_can_thaw(move))
        return error_set(err, "only %s knows whether it has switched, and it is down", target->database->name);
    if (move->done == STEP_FREEZE && !move_thaw(move, err))
        return false;
    if (!move_record_abort(move, err) || !move_unsubscribe(move, err) || !move_forget(move, source, err))
        return false;
    if (!endpoint_check(target, err))
        return error_wrap(err, "%s serves the shards and has no slot, but the target needs `--abort` once it is back",
                          source->database->name);
    begin_reporting(move);
    return !endpoint_has_record(target, move) ||
           (move_delete_rows(move, target, err) && move_forget(move, target, err));
}

bool move_abort(struct error *err) {
    SCOPED(topology) topology = {0};
    if (!topology_take_charge(&topology, err))
        return false;
    if (topology.moves.count == 0)
        return none_is_unfinished(&topology, err);
    struct move *move = topology.moves.at;
    EACH (each, topology.moves) /* what a target that was down has left over comes before a newer move */
        if (each->is_aborting)
            move = each;
    if (!undo(move, err))
        return error_wrap(err, "could not abort the move of %s", move_describe(move));
    printf("Aborted the move of %s.\n", move_describe(move));
    return true;
}
