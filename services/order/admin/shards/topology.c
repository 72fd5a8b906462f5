#include "tools/operations/shard/survey.h"

#include "common/base/clock.h"
#include "tools/operations/schemas.h"
#include "tools/operations/sql/shard.h"

#include <string.h>

#define LOOK_TIMEOUT SECONDS(5)
#define MOVER_TIMEOUT SECONDS(25) /* a little over the statement_timeout of become_mover.sql */

const char *const move_step_names[STEP_COUNT] = {"plan",   "prepare", "copy",        "verify", "freeze",
                                                 "switch", "release", "unsubscribe", "clean"};

enum move_step step_named(const char *name) {
    enum move_step step = 0;
    while (step < STEP_COUNT && strcmp(move_step_names[step], name) != 0)
        step++;
    return step;
}

void survey_drop(struct survey *survey) {
    for (size_t i = 0; i < MAX_ORDER_DATABASES; i++)
        session_drop(&survey->sites[i].session);
    arena_drop(&survey->arena);
}

bool site_has_record(const struct site *site, const struct move *move) {
    return strcmp(site->move_name, move->name) == 0;
}

bool move_check(const struct move *move, struct error *err) {
    return site_check(move->source, err) && site_check(move->target, err);
}

const char *move_describe(const struct move *move) {
    return arena_printf(move->arena, "shard%s %s from %s to %s", shards_count(move->shards) == 1 ? "" : "s",
                        shards_format(move->arena, move->shards), move->source->database->name,
                        move->target->database->name);
}

/* The source's record counts, except that the target is the first to know of the switch. */
static bool add_record(struct survey *survey, const struct site *site, struct error *err) {
    const struct move record = {
        .name = site->move_name,
        .shards = (uint64_t)session_int(&site->session, "moving"),
        .source = &survey->sites[session_int(&site->session, "source")],
        .target = &survey->sites[session_int(&site->session, "target")],
        .done = step_named(session_text(&site->session, "step")),
        .is_in_doubt = session_int(&site->session, "is_in_doubt"),
        .is_aborting = session_int(&site->session, "is_aborting"),
        .arena = &survey->arena,
        .unprinted = arena_string(&survey->arena),
    };
    if (record.done == STEP_COUNT)
        return error_set(err, "%s records a move at a step that this release does not know", site->database->name);
    if (!record.source->database || !record.target->database)
        return error_set(
            err, "%s records a move with a database that has no URL. Set %s", site->database->name,
            order_databases[(record.source->database ? record.target : record.source) - survey->sites].url_setting);
    EACH (move, survey->moves) {
        if (!site_has_record(site, move))
            continue;
        const struct move of_source = site == record.source ? record : *move;
        const enum move_step of_target = site == record.source ? move->done : record.done;
        *move = of_source;
        move->done = of_target >= STEP_SWITCH ? MAX(of_source.done, STEP_SWITCH) : of_source.done;
        return true;
    }
    LIST_ADD(&survey->arena, survey->moves, record);
    return true;
}

static bool read_site(struct survey *survey, struct site *site, struct error *err) {
    if (session_run(&site->session, &sql_survey_database) == 0)
        return true;
    const int64_t number = site->database->number;
    if (session_int(&site->session, "number") != number)
        return error_set(err, "a URL of order database %d leads to order database %s", (int)number,
                         session_text(&site->session, "number"));
    site->was_read = true;
    site->has_mover = session_int(&site->session, "has_mover");
    site->shards = survey->map.served[number] = (uint64_t)session_int(&site->session, "shards");
    site->frozen = (uint64_t)session_int(&site->session, "frozen");
    site->version = session_int(&site->session, "version");
    site->bytes = session_int(&site->session, "bytes");
    site->wal_bytes = session_int(&site->session, "wal_bytes");
    site->move_name = arena_text(&survey->arena, session_text(&site->session, "name"));
    return !*site->move_name || add_record(survey, site, err);
}

static bool open_as_mover(struct arena *arena, struct site *site, struct error *err) {
    const char *url = site_admin_url(arena, site->database);
    if (!url)
        return error_set(err, "%s must be a superuser's Postgres URL for the server of %s",
                         site->database->admin_url_setting, site->database->name);
    site->session = session_open(url, "", MOVER_TIMEOUT);
    if (session_run(&site->session, &sql_find_unfit_server))
        return error_set(err, "%s: %s", site->database->name, session_text(&site->session, "problem"));
    session_run(&site->session, &sql_become_mover);
    return strcmp(site->session.state, LOCK_NOT_AVAILABLE) != 0 ||
           error_set(err, "another `orderly shard` is at work on %s. See `orderly shard list`", site->database->name);
}

static bool take(struct survey *survey, bool as_mover, struct error *err) {
    bool has_any = false;
    for (size_t i = 0; i < MAX_ORDER_DATABASES; i++) {
        has_any |= survey->map.has_database[i] = *order_urls[i] != '\0';
        survey->sites[i] = (struct site){*order_urls[i] ? &order_databases[i] : NULL, .move_name = ""};
    }
    if (!has_any)
        return error_set(err, "no order database is named. Set %s, or give --dir", order_databases[0].url_setting);
    for (struct site *site = survey->sites; site < survey->sites + MAX_ORDER_DATABASES; site++) {
        if (!site->database)
            continue;
        if (!as_mover)
            site->session = session_open(order_urls[site->database->number], NULL, LOOK_TIMEOUT);
        if ((as_mover && !open_as_mover(&survey->arena, site, err)) || !read_site(survey, site, err))
            return false;
    }
    /* The source is the first to record a move and the first to forget it, whether it was finished or aborted. */
    EACH (move, survey->moves) {
        if (!move->source->was_read || site_has_record(move->source, move))
            continue;
        move->is_aborting = move->done < STEP_SWITCH;
        move->done = move->is_aborting ? STEP_PLAN : STEP_UNSUBSCRIBE;
    }
    return true;
}

bool survey_look(struct survey *survey, struct error *err) {
    return take(survey, false, err);
}

bool survey_take_charge(struct survey *survey, struct error *err) {
    return take(survey, true, err);
}

bool survey_check_map(struct survey *survey, uint64_t excused, struct error *err) {
    const uint64_t unserved = map_unserved(&survey->map) & ~excused, twice = map_served_twice(&survey->map) & ~excused;
    if (unserved)
        return error_set(err, "none of these databases serves shards %s. Set the URL of every order database",
                         shards_format(&survey->arena, unserved));
    return !twice || error_set(err, "two databases serve shards %s. Was one restored from before a move?",
                               shards_format(&survey->arena, twice));
}
