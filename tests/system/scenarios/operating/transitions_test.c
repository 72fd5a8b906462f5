/* Holds the C table and the guard in Postgres equal, by trying every change of status from every place that an order
 * can reach. It all happens to one row, in a transaction that is rolled back. */
#include "services/order/rules/transitions.h"
#include "tests/support/scenario.h"

#define RECORDED                                                                                                       \
    ", version = version + 1, changed_version = version + 1, previous_status = status, changed_at = now(),"            \
    " source = 'psql', reason = 'by hand'"

struct walk {
    PGconn *session;
    bool reached[STATUS_COUNT][STATUS_COUNT]; /* by status, and the one before it */
};

static bool table_allows(Order__Status earlier, Order__Status from, Order__Status to) {
    for (enum trigger trigger = 0; trigger < TRIGGER_COUNT; trigger++)
        if (transition_of(from, trigger, earlier).next == to)
            return true;
    return false;
}

/* Leaves a savepoint, for undo(). */
static bool guard_allows(PGconn *session, Order__Status to, const char *other_columns) {
    sql_in(session, "SAVEPOINT try");
    PGresult *result = PQexec(
        session, text("UPDATE orders.orders SET status = '%s' %s WHERE id = 1", status_name(to).text, other_columns));
    const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    if (state && !g_str_has_prefix(state, "23"))
        story_fails("the update failed for another reason: %s", PQresultErrorMessage(result));
    const bool is_allowed = !state;
    PQclear(result);
    return is_allowed;
}

static void undo(PGconn *session) {
    sql_in(session, "ROLLBACK TO try; RELEASE try");
}

static void expect_refused_unless_recorded(PGconn *session, Order__Status to) {
    static const char *const shortcuts[] = {
        "",
        ", version = version + 1",
        ", version = version + 1, previous_status = status",
        ", changed_version = version, previous_status = status, changed_at = now(), source = 'psql', reason = 'x'",
        ", version = version + 1, changed_version = version + 1, previous_status = 'other', changed_at = now(),"
        " source = 'psql', reason = 'x'",
        ", version = version + 1, changed_version = version + 1, previous_status = status, changed_at = now(),"
        " source = 'psql', reason = NULL",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(shortcuts); i++) {
        if (guard_allows(session, to, shortcuts[i]))
            story_fails("Postgres allowed SET status = '%s'%s", status_name(to).text, shortcuts[i]);
        undo(session);
    }
}

static void try_every_change(struct walk *walk, Order__Status earlier, Order__Status from) {
    walk->reached[from][earlier] = true;
    for (Order__Status to = ORDER__STATUS__RESERVING; to < (int)STATUS_COUNT; to++) {
        if (to == from)
            continue;
        const char *change = text("%s %s", status_name(from).text, status_name(to).text);
        const bool is_legal = table_allows(earlier, from, to);
        if (is_legal)
            expect_refused_unless_recorded(walk->session, to);
        if (guard_allows(walk->session, to, RECORDED) != is_legal)
            story_fails("after %s, only %s allows: %s", status_name(earlier).text, is_legal ? "C" : "Postgres", change);
        if (is_legal)
            expect_text(sql_in(walk->session, "SELECT from_status, to_status FROM orders.history WHERE order_id = 1"
                                              " ORDER BY version DESC LIMIT 1"),
                        change);
        if (is_legal && !walk->reached[to][from])
            try_every_change(walk, from, to);
        undo(walk->session);
    }
}

SCENARIO(postgres_allows_exactly_the_changes_of_the_c_table_and_records_each) {
    struct walk walk = {database_session(shop)};
    sql_in(walk.session, "BEGIN; INSERT INTO orders.orders (id, version, status, buyer, document)"
                         " VALUES (1, 1, 'reserving', '$ada', '')");
    try_every_change(&walk, ORDER__STATUS__NO_STATUS, ORDER__STATUS__RESERVING);
    sql_in(walk.session, "ROLLBACK");
    expect_number(order__status__descriptor.n_values, STATUS_COUNT);
    for (Order__Status status = ORDER__STATUS__RESERVING; status < (int)STATUS_COUNT; status++)
        EXPECT(memchr(walk.reached[status], true, STATUS_COUNT));
}
