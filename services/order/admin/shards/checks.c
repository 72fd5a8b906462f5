/* What must hold before a move is recorded. */
#include "services/order/admin/shards/internal.h"

#include <string.h>

static bool has_no_problem(struct endpoint *endpoint, const struct sql *sql, struct error *err) {
    if (session_run(&endpoint->session, sql))
        return error_set(err, "%s: %s", endpoint->database->name, session_text(&endpoint->session, "problem"));
    return endpoint_check(endpoint, err);
}

static bool are_alike(struct move *move, struct error *err) {
    session_run(&move->source->session, &sql_describe_deployment);
    session_run(&move->target->session, &sql_describe_deployment);
    if (!move_check(move, err))
        return false;
    if (strcmp(session_text(&move->source->session, "migrations"),
               session_text(&move->target->session, "migrations")) != 0)
        return error_set(err, "their schemas are of different releases. Run `orderly migrate`");
    const struct order_database *target = move->target->database;
    return session_int(&move->target->session, "connections") > 0 ||
           session_int(&move->source->session, "connections") == 0 ||
           error_set(err, "no order replica is connected to %s, so nobody would serve them. Start one with %s",
                     target->name, target->url_setting);
}

static bool may_replicate(struct endpoint *source, struct error *err) {
    return endpoint_run(source, err, &sql_try_slot) ||
           error_wrap(err, "the administrator needs REPLICATION, or the role that the host gives for it");
}

static bool target_reaches_source(struct move *move, struct error *err) {
    session_run(&move->target->session, &sql_begin_trial);
    return create_subscription(move, err) && endpoint_run(move->target, err, &sql_end_trial);
}

bool move_check_servers(struct move *move, struct error *err) {
    return has_no_problem(move->source, &sql_find_unfit_source, err) && may_replicate(move->source, err) &&
           has_no_problem(move->target, &sql_find_unfit_target, err) && are_alike(move, err) &&
           target_reaches_source(move, err);
}

bool move_may_fill_disk(struct move *move) {
    return session_run(&move->source->session, &sql_find_unlimited_slots) > 0;
}
