#include "services/order/admin/shards/internal.h"

#include <string.h>

#define LOOK_TIMEOUT SECONDS(5)
#define MOVER_TIMEOUT SECONDS(25) /* a little over the statement_timeout of become_mover.sql */

const char *const move_step_names[STEP_COUNT] = {"plan",   "prepare", "copy",        "verify", "freeze",
                                                 "switch", "release", "unsubscribe", "clean"};

enum move_step move_step_named(const char *name) {
    enum move_step step = 0;
    while (step < STEP_COUNT && strcmp(move_step_names[step], name) != 0)
        step++;
    return step;
}

void topology_drop(struct topology *topology) {
    for (size_t i = 0; i < MAX_ORDER_DATABASES; i++)
        session_drop(&topology->endpoints[i].session);
    arena_drop(&topology->arena);
}

bool endpoint_has_record(const struct endpoint *endpoint, const struct move *move) {
    return strcmp(endpoint->move_name, move->name) == 0;
}

bool move_check(const struct move *move, struct error *err) {
    return endpoint_check(move->source, err) && endpoint_check(move->target, err);
}

const char *move_describe(const struct move *move) {
    return arena_printf(move->arena, "shard%s %s from %s to %s", shards_count(move->shards) == 1 ? "" : "s",
                        shards_format(move->arena, move->shards), move->source->database->name,
                        move->target->database->name);
}

/* The source's record counts, except that the target is the first to know of the switch. */
static bool add_record(struct topology *topology, const struct endpoint *endpoint, struct error *err) {
    const struct move record = {
        .name = endpoint->move_name,
        .shards = (uint64_t)session_int(&endpoint->session, "moving"),
        .source = &topology->endpoints[session_int(&endpoint->session, "source")],
        .target = &topology->endpoints[session_int(&endpoint->session, "target")],
        .done = move_step_named(session_text(&endpoint->session, "step")),
        .is_in_doubt = session_int(&endpoint->session, "is_in_doubt"),
        .is_aborting = session_int(&endpoint->session, "is_aborting"),
        .arena = &topology->arena,
    };
    if (record.done == STEP_COUNT)
        return error_set(err, "%s records a move at a step that this release does not know", endpoint->database->name);
    if (!record.source->database || !record.target->database)
        return error_set(
            err, "%s records a move with a database that has no URL. Set %s", endpoint->database->name,
            order_databases[(record.source->database ? record.target : record.source) - topology->endpoints]
                .url_setting);
    EACH (move, topology->moves) {
        if (!endpoint_has_record(endpoint, move))
            continue;
        const struct move of_source = endpoint == record.source ? record : *move;
        const enum move_step of_target = endpoint == record.source ? move->done : record.done;
        *move = of_source;
        move->done = of_target >= STEP_SWITCH ? MAX(of_source.done, STEP_SWITCH) : of_source.done;
        return true;
    }
    LIST_ADD(&topology->arena, topology->moves, record);
    return true;
}

static bool read_endpoint(struct topology *topology, struct endpoint *endpoint, struct error *err) {
    if (session_run(&endpoint->session, &sql_read_topology) == 0)
        return true;
    const int64_t number = endpoint->database->number;
    if (session_int(&endpoint->session, "number") != number)
        return error_set(err, "a URL of order database %d leads to order database %s", (int)number,
                         session_text(&endpoint->session, "number"));
    endpoint->was_read = true;
    endpoint->has_mover = session_int(&endpoint->session, "has_mover");
    endpoint->shards = topology->map.served[number] = (uint64_t)session_int(&endpoint->session, "shards");
    endpoint->frozen = (uint64_t)session_int(&endpoint->session, "frozen");
    endpoint->version = session_int(&endpoint->session, "version");
    endpoint->bytes = session_int(&endpoint->session, "bytes");
    endpoint->wal_bytes = session_int(&endpoint->session, "wal_bytes");
    endpoint->move_name = arena_text(&topology->arena, session_text(&endpoint->session, "name"));
    return !*endpoint->move_name || add_record(topology, endpoint, err);
}

static bool knows_schema(struct endpoint *endpoint, struct error *err) {
    g_autoptr(GString) known = g_string_new(NULL);
    for (const struct sql *const *const *list = order_schema.migrations; *list; list++)
        for (const struct sql *const *migration = *list; *migration; migration++)
            g_string_append_printf(known, "%s ", (*migration)->name);
    return session_run(&endpoint->session, &sql_find_newer_migration, known->str) == 0 ||
           error_set(err, "schema %s is of a newer release than this command. Use that release's `orderly`",
                     endpoint->database->name);
}

static bool open_as_mover(struct endpoint *endpoint, struct error *err) {
    if (!endpoint->admin_url)
        return error_set(err, "%s must be an administrator's Postgres URL for the server of %s",
                         endpoint->database->admin_url_setting, endpoint->database->name);
    endpoint->session = session_open(endpoint->admin_url, "", MOVER_TIMEOUT);
    if (session_run(&endpoint->session, &sql_find_unfit_server))
        return error_set(err, "%s: %s", endpoint->database->name, session_text(&endpoint->session, "problem"));
    session_run(&endpoint->session, &sql_become_mover);
    if (strcmp(endpoint->session.state, LOCK_NOT_AVAILABLE) == 0)
        return error_set(err, "another `orderly shard` is at work on %s. See `orderly shard list`",
                         endpoint->database->name);
    return knows_schema(endpoint, err);
}

bool topology_read(struct topology *topology, const char *const *urls, const char *const *admin_urls,
                   struct error *err) {
    bool has_any = false;
    for (size_t i = 0; i < MAX_ORDER_DATABASES; i++) {
        has_any |= topology->map.has_database[i] = *urls[i] != '\0';
        topology->endpoints[i] = (struct endpoint){.database = *urls[i] ? &order_databases[i] : NULL,
                                                   .url = urls[i],
                                                   .admin_url = admin_urls ? admin_urls[i] : NULL,
                                                   .move_name = ""};
    }
    if (!has_any)
        return error_set(err, "no order database is named. Set %s, or give --dir", order_databases[0].url_setting);
    for (struct endpoint *endpoint = topology->endpoints; endpoint < topology->endpoints + MAX_ORDER_DATABASES;
         endpoint++) {
        if (!endpoint->database)
            continue;
        if (!admin_urls)
            endpoint->session = session_open(endpoint->url, NULL, LOOK_TIMEOUT);
        if ((admin_urls && !open_as_mover(endpoint, err)) || !read_endpoint(topology, endpoint, err))
            return false;
    }
    /* The source is the first to record a move and the first to forget it, whether it was finished or aborted. */
    EACH (move, topology->moves) {
        if (!move->source->was_read || endpoint_has_record(move->source, move))
            continue;
        move->is_aborting = move->done < STEP_SWITCH;
        move->done = move->is_aborting ? STEP_PLAN : STEP_UNSUBSCRIBE;
    }
    return true;
}

bool topology_check(const struct topology *topology, struct error *err) {
    for (size_t i = 0; i < MAX_ORDER_DATABASES; i++)
        if (!endpoint_check(&topology->endpoints[i], err))
            return false;
    return true;
}

bool topology_check_map(struct topology *topology, uint64_t excused, struct error *err) {
    const uint64_t unserved = map_unserved(&topology->map) & ~excused,
                   twice = map_served_twice(&topology->map) & ~excused;
    if (unserved)
        return error_set(err, "none of these databases serves shards %s. Set the URL of every order database",
                         shards_format(&topology->arena, unserved));
    return !twice || error_set(err, "two databases serve shards %s. Was one restored from before a move?",
                               shards_format(&topology->arena, twice));
}
