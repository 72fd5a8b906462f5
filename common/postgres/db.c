#include "common/base/clock.h"
#include "common/postgres/db_internal.h"
#include "common/postgres/transport.h"
#include "common/postgres/url.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <string.h>

#define CONNECT_TIMEOUT SECONDS(3) /* for each host, so that a dead primary is soon passed over */

static _Atomic int64_t connections;
static int64_t timeout = SECONDS(10);

const struct setting db_settings[] = {
    {"ORDERLY_DATABASE_TIMEOUT", SETTING_DURATION, &timeout, "10s", SECONDS(1), MINUTES(10),
     .help = "How long to wait for Postgres before dropping the connection and trying again."},
    {0},
};

static const struct sql begin = {"begin", "BEGIN ISOLATION LEVEL READ COMMITTED"};
static const struct sql commit = {"commit", "COMMIT"};
static const struct sql rollback = {"rollback", "ROLLBACK"};
static const struct sql savepoint = {"savepoint", "SAVEPOINT item"};
static const struct sql release_savepoint = {"release_savepoint", "RELEASE SAVEPOINT item"};
static const struct sql undo_savepoint = {"undo_savepoint", "ROLLBACK TO SAVEPOINT item"};
static const struct sql read_clock = {"read_clock", "SELECT clock_timestamp() AS now"};
static const struct sql check_clock = {
    "check_clock",
    "SELECT (CASE WHEN clock_timestamp() >= $1::timestamptz THEN 'the deadline has passed' END)::integer"};
static const struct sql list_migrations = {"list_migrations", "SELECT name FROM migration"};
/* Set for each transaction, so that they hold behind a pooler too. Plans are made once, often while the tables are
 * empty, so the planner is kept to index look-ups. A frozen process loses its locks at the time-out. */
static const struct sql configure = {
    "configure", "SELECT set_config('search_path', $1::text, true), set_config('statement_timeout', $2::text, true),"
                 " set_config('idle_in_transaction_session_timeout', $3::text, true),"
                 " set_config('plan_cache_mode', 'force_generic_plan', true), set_config('jit', 'off', true),"
                 " set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),"
                 " set_config('enable_hashjoin', 'off', true), set_config('enable_mergejoin', 'off', true),"
                 " set_config('enable_material', 'off', true), set_config('enable_memoize', 'off', true)"};
static const struct sql *const own_statements[] = {
    &begin,          &commit,     &rollback,    &savepoint, &release_savepoint,
    &undo_savepoint, &read_clock, &check_clock, &configure, NULL};

int64_t db_connections_open(void) {
    return connections;
}

struct db *db_new(const struct db_schema *schema, struct arena *arena) {
    return g_memdup2(&(struct db){.schema = schema, .arena = arena}, sizeof(struct db));
}

struct arena *db_arena(const struct db *db) {
    return db->arena;
}

static void disconnect(struct db *db) {
    connections -= db->connection != NULL;
    g_clear_pointer(&db->connection, PQfinish);
    db->in_transaction = false;
    for (; db->first_awaited; db->first_awaited = db->first_awaited->next_awaited)
        db->first_awaited->awaited = false;
}

void db_free(struct db *db) {
    db->first_awaited = NULL; /* they went with the arena */
    disconnect(db);
    g_free(db);
}

void db_fail(struct db *db, enum error_kind kind, const char *format, ...) {
    if (db->failed)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    error_set(&db->failure, "%s", g_strdelimit(g_strchomp(message), "\n\t", ' '));
    db->failure.kind = kind;
    db->can_undo = kind == ERROR_POISON;
    db->failed = true;
}

bool db_has_failed(const struct db *db) {
    return db->failed;
}

static void lose_connection(struct db *db, const char *reason) {
    if (db->can_undo) /* nothing can be undone and carried on with any more */
        db->failed = false;
    db_fail(db, ERROR_OUTAGE, "lost the database: %s", reason);
    disconnect(db);
}

#define DUPLICATE_KEY "23505"

static enum error_kind classify(const char *sqlstate) {
    if (g_str_has_prefix(sqlstate, "40") || strcmp(sqlstate, DUPLICATE_KEY) == 0) /* 40 is a deadlock */
        return ERROR_RACE;
    const char *const data_faults[] = {"21", "22", "23", "54", "P0", "XX"};
    for (size_t i = 0; i < G_N_ELEMENTS(data_faults); i++)
        if (g_str_has_prefix(sqlstate, data_faults[i]))
            return ERROR_POISON;
    return ERROR_OUTAGE;
}

static void take_failure(struct db *db, const struct db_rows *rows, const PGresult *result) {
    const char *sqlstate = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    /* Only the primary message: the detail can quote a row, and with it an address. */
    const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    const enum error_kind kind = classify(sqlstate ? sqlstate : "");
    if (kind == ERROR_POISON && rows->statement == check_clock.name) {
        db_fail(db, ERROR_RACE, "the transaction's deadline has passed");
        return;
    }
    db_fail(db, kind, "%s: %s", rows->statement, message ? message : PQresultErrorMessage(result));
    db->can_undo |= g_strcmp0(sqlstate, DUPLICATE_KEY) == 0;
}

static void release_result(void *result) {
    PQclear(result);
}

static void take_result(struct db *db, struct db_rows *rows, PGresult *result) {
    const ExecStatusType status = PQresultStatus(result);
    if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK)
        rows->result = result;
    else if (status != PGRES_PIPELINE_ABORTED && !db->failed)
        take_failure(db, rows, result);
    rows->awaited = false;
}

static bool await_result(struct db *db, int64_t deadline) {
    const char *failure = transport_await(db->connection, deadline, "no answer in time", false);
    if (failure)
        lose_connection(db, failure);
    return !failure;
}

static void await_all(struct db *db) {
    if (!db->first_awaited)
        return;
    const int64_t deadline = clock_monotonic() + timeout + SECONDS(1); /* let the server's time-out speak first */
    if (!PQpipelineSync(db->connection))
        lose_connection(db, PQerrorMessage(db->connection));
    while (db->connection && await_result(db, deadline)) {
        PGresult *result = arena_defer(db->arena, release_result, PQgetResult(db->connection));
        if (result && PQresultStatus(result) == PGRES_PIPELINE_SYNC)
            return;
        if (result && db->first_awaited) {
            take_result(db, db->first_awaited, result);
            db->first_awaited = db->first_awaited->next_awaited;
        } else if (result || PQstatus(db->connection) != CONNECTION_OK) {
            lose_connection(db, PQerrorMessage(db->connection));
        }
    }
}

/* Records that a result is due, given what one of libpq's PQsend functions returned. */
static struct db_rows *expect(struct db *db, const struct sql *sql, bool was_sent) {
    struct db_rows *rows = ARENA_NEW(db->arena, struct db_rows, db, sql->name, .awaited = was_sent, .row = -1);
    if (!was_sent) {
        lose_connection(db, PQerrorMessage(db->connection));
        return rows;
    }
    *(db->first_awaited ? &db->last_awaited->next_awaited : &db->first_awaited) = rows;
    return db->last_awaited = rows;
}

static struct db_rows *execute(struct db *db, const struct sql *sql, const struct db_columns *columns,
                               const struct db_value *values) {
    struct db_parameters parameters;
    db_encode(&parameters, columns, values);
    return expect(db, sql,
                  PQsendQueryPrepared(db->connection, sql->name, parameters.count, parameters.data, parameters.lengths,
                                      parameters.formats, 1));
}

static void prepare(struct db *db, const struct sql *const *statements) {
    for (; *statements; statements++)
        expect(db, *statements, PQsendPrepare(db->connection, (*statements)->name, (*statements)->text, 0, NULL));
}

static void open_transaction(struct db *db) {
    db->in_transaction = true;
    execute(db, &begin, NULL, DB_VALUES());
    const char *milliseconds = arena_printf(db->arena, "%" PRId64, timeout);
    const char *idle =
        db->schema->idle_timeout ? arena_printf(db->arena, "%" PRId64, db->schema->idle_timeout) : milliseconds;
    execute(db, &configure, NULL, DB_VALUES(DB_TEXT(db->schema->name), DB_TEXT(milliseconds), DB_TEXT(idle)));
}

static void check_migrations(struct db *db) {
    static const struct sql has_migrations = {"has_migrations", "SELECT WHERE to_regclass('migration') IS NOT NULL"};
    GHashTable *applied = arena_table_by_text(db->arena);
    prepare(db, (const struct sql *const[]){&has_migrations, NULL});
    if (db_next(db_query(db, &has_migrations))) {
        prepare(db, (const struct sql *const[]){&list_migrations, NULL});
        for (struct db_rows *rows = db_query(db, &list_migrations); db_next(rows);)
            g_hash_table_add(applied, (char *)db_text(rows, "name"));
    }
    for (const struct sql *const *const *list = db->schema->migrations; *list; list++)
        for (const struct sql *const *migration = *list; *migration; migration++)
            if (!g_hash_table_remove(applied, (*migration)->name))
                db_fail(db, ERROR_FATAL, "schema %s is too old for this release: it lacks %s. Run `orderly migrate`",
                        db->schema->name, (*migration)->name);
    if (db->schema->refuses_newer && g_hash_table_size(applied) > 0)
        db_fail(db, ERROR_FATAL, "schema %s is of a newer release than this command. Use that release's `orderly`",
                db->schema->name);
}

/* A commit that waits for a synchronous standby outlives its client, so each new try would add one. */
static void check_standby(struct db *db) {
    static const struct sql find_waiting = {
        "find_waiting",
        "SELECT FROM pg_stat_get_activity(NULL) WHERE wait_event = 'SyncRep'"
        " AND usesysid = to_regrole(quote_ident(current_user)) AND state_change < clock_timestamp() - interval '2 s'"};
    prepare(db, (const struct sql *const[]){&find_waiting, NULL});
    if (db_next(db_query(db, &find_waiting)))
        db_fail(db, ERROR_OUTAGE, "earlier commits are still waiting for a synchronous standby");
}

/* Leaves a transaction open. All statements are prepared here, so that a mistake in one shows at start-up. */
static void open_connection(struct db *db) {
    const char *url = db->schema->url;
    if (!url_is_valid(url)) { /* libpq's own message would quote the password */
        db_fail(db, ERROR_FATAL, "the database URL for schema %s is not a Postgres connection string",
                db->schema->name);
        return;
    }
    db->connection = transport_connect(url, url_shadow_database(db->arena, url), program_invocation_short_name,
                                       MIN(timeout, CONNECT_TIMEOUT));
    connections += db->connection != NULL;
    if (PQstatus(db->connection) != CONNECTION_OK || PQsetnonblocking(db->connection, true) != 0 ||
        !PQenterPipelineMode(db->connection)) {
        db_fail(db, ERROR_OUTAGE, "%s", PQerrorMessage(db->connection));
        disconnect(db);
        return;
    }
    prepare(db, own_statements);
    open_transaction(db);
    check_standby(db);
    check_migrations(db);
    for (const struct sql *const *const *list = db->schema->statements; *list && !db->failed; list++)
        prepare(db, *list);
    await_all(db);
    if (db->failed)
        disconnect(db);
}

bool db_connect(struct db *db, struct error *err) {
    struct pollfd socket = {PQsocket(db->connection), POLLRDHUP};
    if (db->connection && !db->in_transaction && poll(&socket, 1, 0) > 0)
        disconnect(db);
    if (!db->connection)
        open_connection(db);
    return db_commit(db, err);
}

struct db_rows *db_send(struct db *db, const struct sql *sql, const struct db_columns *columns,
                        const struct db_value *values) {
    const bool is_needed = !columns || columns->rows > 0;
    if (is_needed && !db->failed && !db->connection)
        open_connection(db);
    if (!is_needed || db->failed)
        return ARENA_NEW(db->arena, struct db_rows, db, sql->name);
    if (!db->in_transaction)
        open_transaction(db);
    return execute(db, sql, columns, values);
}

bool db_next(struct db_rows *rows) {
    if (rows->awaited)
        await_all(rows->db);
    return rows->result && ++rows->row < PQntuples(rows->result);
}

int64_t db_now(struct db *db) {
    struct db_rows *rows = db_query(db, &read_clock);
    return db_next(rows) ? db_time(rows, "now") : clock_now();
}

void db_fail_after(struct db *db, int64_t deadline) {
    db_query(db, &check_clock, DB_TIME(deadline));
}

static void undo(struct db *db, const struct sql *how) {
    await_all(db);
    if (!db->in_transaction)
        return;
    const struct db_rows *undone = execute(db, how, NULL, DB_VALUES());
    await_all(db);
    if (!undone->result)
        lose_connection(db, "could not roll back");
}

bool db_commit(struct db *db, struct error *err) {
    if (db->in_transaction && !db->failed) {
        const struct db_rows *committed = execute(db, &commit, NULL, DB_VALUES());
        await_all(db);
        if (!committed->result || strcmp(PQcmdStatus(committed->result), "COMMIT") != 0)
            db_fail(db, ERROR_OUTAGE, "the transaction was rolled back");
    }
    const bool failed = db->failed;
    if (failed) {
        *err = db->failure;
        if (err->kind == ERROR_OUTAGE) /* a new connection also finds a new primary */
            disconnect(db);
        undo(db, &rollback);
    }
    db->in_transaction = db->failed = false;
    return !failed;
}

void db_savepoint(struct db *db) {
    db_query(db, &savepoint);
}

bool db_release_savepoint(struct db *db, struct error *err) {
    db_query(db, &release_savepoint);
    await_all(db);
    if (!db->failed)
        return true;
    if (db->can_undo)
        undo(db, &undo_savepoint);
    *err = db->failure;
    db->failed = !db->can_undo;
    return false;
}
