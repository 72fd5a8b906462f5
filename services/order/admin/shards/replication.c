/* The publication, slot and subscription by which Postgres copies the shards and keeps the copy current. */
#include "common/base/random.h"
#include "common/postgres/url.h"
#include "services/order/admin/shards/internal.h"

enum { FIRST_POLL_MS = 2, LONGEST_POLL_MS = 50, LOOK_EVERY_MS = 2000, MAX_BAD_LOOKS = 10 };

#define LONGEST_STALL MINUTES(10)
#define LONGEST_SLOT_WAIT SECONDS(10)
#define REPLICATION_URL "ORDERLY_ORDER_DATABASE_%d_REPLICATION_URL"

const struct setting replication_settings[] = {
    {"ORDERLY_ORDER_DATABASE_<N>_REPLICATION_URL", SETTING_PATTERN, NULL, "",
     .help = "The URL by which the target of a move reaches order database N, if not by its admin URL."},
    {0},
};

bool create_subscription(struct move *move, struct error *err) {
    const char *url = NULL, *name = arena_printf(move->arena, REPLICATION_URL, (int)move->source->database->number);
    const struct setting own_url[] = {{name, SETTING_SECRET, &url, move->source->admin_url}, {0}};
    if (!settings_load(own_url, err))
        return false;
    if (!url_is_valid(url))
        return error_set(err, "%s is not a Postgres connection string", name);
    url = url_with(move->arena, url, url_database(move->arena, move->source->url), NULL, NULL);
    session_run_written(&move->target->session, &sql_write_create_subscription, move->name, url);
    return endpoint_check(move->target, err) ||
           error_wrap(err,
                      "the target could not subscribe to the source, whose URL as the "
                      "target sees it is %s, or else the admin URL",
                      name);
}

bool move_prepare(struct move *move, struct error *err) {
    struct endpoint *source = move->source, *target = move->target;
    if (!move_unsubscribe(move, err)) /* what an interrupted attempt left; it has copied nothing */
        return false;
    session_run_written(&source->session, &sql_write_create_publication);
    publish_tables(move);
    if (!endpoint_run(source, err, &sql_create_move_slot, move->name) || !create_subscription(move, err) ||
        !endpoint_run(target, err, &sql_name_copy_slots))
        return false;
    const char *pattern = session_text(&target->session, "pattern");
    if (!*pattern)
        return error_set(err, "the source's replication URL leads to another server");
    return endpoint_run(source, err, &sql_save_copy_slots, pattern);
}

struct watch {
    int64_t looked_at, advanced_at;
    int64_t errors, position;
    int bad_looks;
};

/* Postgres retries a failing subscription for ever, and says why only in its log. */
static bool is_replicating(struct move *move, struct watch *watch, struct error *err) {
    struct endpoint *source = move->source, *target = move->target;
    const int64_t now = clock_monotonic();
    if (now - watch->looked_at < LOOK_EVERY_MS)
        return true;
    watch->looked_at = now;
    const bool has_slot = session_run(&source->session, &sql_watch_move_slot) > 0;
    session_run(&target->session, &sql_watch_subscription);
    if (!move_check(move, err))
        return false;
    if (!has_slot)
        return error_set(err, "%s has lost the move's slot, by a failover or max_slot_wal_keep_size. Abort the move",
                         source->database->name);
    const int64_t errors = session_int(&target->session, "errors"), rows = session_int(&target->session, "rows");
    const int64_t tables = session_int(&target->session, "tables_left"),
                  behind = session_int(&source->session, "bytes_behind");
    const int64_t position = tables ? rows - tables : session_int(&source->session, "position");
    watch->bad_looks += errors != watch->errors || session_int(&target->session, "workers") == 0;
    watch->advanced_at = position != watch->position ? now : watch->advanced_at;
    watch->errors = errors;
    watch->position = position;
    if (watch->bad_looks > MAX_BAD_LOOKS || now - watch->advanced_at > LONGEST_STALL)
        return error_set(err, "the subscription %s is failing or stuck. The Postgres log of %s says why", move->name,
                         target->database->name);
    if (tables)
        report_progress(move, "%d tables left, with %" G_GINT64_FORMAT " rows copied", (int)tables, rows);
    else
        report_progress(move, "%.1f MB of WAL behind", (double)behind / 1e6);
    return true;
}

/* Until the statement finds a row on the target. */
static bool await_row(struct move *move, const struct sql *sql, const char *parameter, int64_t deadline,
                      struct error *err) {
    struct watch watch = {.looked_at = clock_monotonic(), .advanced_at = clock_monotonic()};
    for (int64_t polls = 0; session_run(&move->target->session, sql, parameter) == 0; polls++) {
        if (!move_check(move, err) || !is_replicating(move, &watch, err))
            return false;
        if (clock_monotonic() > deadline) {
            error_set(err, "%s did not catch up in time", move->target->database->name);
            err->kind = ERROR_RACE;
            return false;
        }
        g_usleep((gulong)backoff(FIRST_POLL_MS, LONGEST_POLL_MS, polls / 4) * G_TIME_SPAN_MILLISECOND);
    }
    return true;
}

bool catch_up(struct move *move, int64_t deadline, struct error *err) {
    session_run(&move->source->session, &sql_add_move_marker);
    g_autofree char *token = g_strdup(session_text(&move->source->session, "token"));
    return endpoint_check(move->source, err) && await_row(move, &sql_find_move_marker, token, deadline, err);
}

bool move_copy(struct move *move, struct error *err) {
    session_run_written(&move->target->session, &sql_write_enable_subscription);
    return await_row(move, &sql_find_finished_copy, move->name, INT64_MAX, err) && catch_up(move, INT64_MAX, err);
}

static bool drop_slots(struct move *move, struct error *err) {
    return !endpoint_has_record(move->source, move) ||
           endpoint_run_when_free(move->source, &sql_drop_move_slots, clock_monotonic() + LONGEST_SLOT_WAIT, err);
}

/* DROP SUBSCRIPTION would wait for a slot that is still being made, so the slots go first. They go again afterwards,
 * since a worker may have made one before it noticed that it was disabled. */
bool move_unsubscribe(struct move *move, struct error *err) {
    struct endpoint *source = move->source, *target = move->target;
    if (endpoint_has_record(target, move)) {
        session_run_written(&target->session, &sql_write_disable_subscription);
        if (!drop_slots(move, err))
            return false;
        session_run_written(&target->session, &sql_write_drop_subscription);
        if (!endpoint_check(target, err))
            return false;
    }
    if (!drop_slots(move, err))
        return false;
    if (endpoint_has_record(source, move))
        session_run_written(&source->session, &sql_write_drop_publication);
    return endpoint_check(source, err);
}
