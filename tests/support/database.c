#include "tests/support/database.h"

#include "common/domain/addresses.h"
#include "tests/support/sql.h"

static PGconn *connections[MAX_ORDER_DATABASES];

static void close_session(void *session) {
    PQfinish(session);
}

static void clear_result(void *result) {
    PQclear(result);
}

PGconn *connect_to(const char *url) {
    PGconn *session = arena_defer(story_arena, close_session, PQconnectdb(url));
    if (PQstatus(session) != CONNECTION_OK)
        story_fails("could not reach Postgres: %s", PQerrorMessage(session));
    return session;
}

static PGconn *open_session(const struct shop *shop, unsigned number) {
    return connect_to(shop_fact(shop, text("order_databases.%u", number)));
}

PGconn *database_session(struct shop *shop) {
    return open_session(shop, 0);
}

unsigned order_database_count(const struct shop *shop) {
    return (unsigned)json_array_size(value_at(shop->stack->status, "order_databases"));
}

PGconn *order_database(struct shop *shop, unsigned number) {
    EXPECT(number < order_database_count(shop));
    if (connections[number])
        PQclear(PQexec(connections[number], "")); /* notices that Postgres was restarted */
    if (PQstatus(connections[number]) != CONNECTION_OK)
        connections[number] = open_session(shop, number);
    return connections[number];
}

static const char *joined_rows(const PGresult *result) {
    GString *rows = arena_string(story_arena);
    for (int row = 0; row < PQntuples(result); row++) {
        for (int column = 0; column < PQnfields(result); column++) {
            g_string_append(rows, column ? " " : row ? "\n" : "");
            g_string_append(rows, PQgetvalue(result, row, column));
        }
    }
    return rows->str;
}

static const char *rows_of(PGresult *result) {
    arena_defer(story_arena, clear_result, result);
    if (PQresultStatus(result) != PGRES_TUPLES_OK && PQresultStatus(result) != PGRES_COMMAND_OK)
        story_fails("Postgres says: %s", PQresultErrorMessage(result));
    return joined_rows(result);
}

const char *sql_in(PGconn *session, const char *format, ...) {
    return rows_of(PQexec(session, with_own_names(FORMATTED(format))));
}

const char *sql(struct shop *shop, const char *format, ...) {
    return sql_in(order_database(shop, 0), "%s", FORMATTED(format));
}

const char *sql_with(PGconn *session, const char *statement, int count, const char *const *parameters) {
    return rows_of(PQexecParams(session, statement, count, NULL, parameters, NULL, NULL, 0));
}

void expect_sql(struct shop *shop, const char *rows, const char *format, ...) {
    const char *query = FORMATTED(format), *actual;
    EVENTUALLY(strcmp(actual = sql(shop, "%s", query), rows) == 0, "waited in vain for \"%s\"\n  from %s\n  got \"%s\"",
               rows, query, actual);
}

void expect_sql_refused(struct shop *shop, const char *format, ...) {
    const char *statements = with_own_names(FORMATTED(format));
    PGresult *result = arena_defer(story_arena, clear_result, PQexec(order_database(shop, 0), statements));
    const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    if (!state)
        story_fails("Postgres allowed %s", statements);
    if (!g_str_has_prefix(state, "23") && !g_str_has_prefix(state, "P0")) /* a mistyped statement proves nothing */
        story_fails("%s\n  failed for another reason: %s %s", statements, state, PQresultErrorMessage(result));
}

void database_print_histories(const char *postgres_url) {
    PGconn *session = PQconnectdb(postgres_url);
    PGresult *result =
        PQexecParams(session, sql_latest_histories.text, 1, NULL, &(const char *){own("%")}, NULL, NULL, 0);
    if (PQntuples(result) > 0)
        fprintf(stderr, "The latest orders:\n%s\n", joined_rows(result));
    PQclear(result);
    PQfinish(session);
}
