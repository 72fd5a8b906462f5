/* The linker sends the services' calls of db_new, db_free, db_send, db_now and db_commit here first. */
#include "tests/simulation/databases.h"

#include "common/domain/addresses.h"
#include "common/postgres/db_internal.h"
#include "tests/simulation/records.h"
#include "tests/simulation/sql.h"
#include "tools/operations/migrate/migrate.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define SQL_TIMEOUT MINUTES(1)
enum { CLOCK_BYTES = 16, IDLE_TRANSACTION_MS = 1250 };

/* Connecting takes as long as a hundred transactions, so a dead replica's connections go to its successor. */
struct connection {
    struct db *db;
    struct simulated_database *database;
    const struct replica *replica; /* NULL while it is spare */
};

simulated_database_list databases;
size_t order_database_count;

static LIST(struct connection) connections;
static LIST(json_t *) rows_written; /* by the transaction that is committing */
static char *clock_file;
static int64_t writes;

struct db *__real_db_new(const struct db_schema *schema, struct arena *arena);
struct db_rows *__real_db_send(struct db *db, const struct sql *sql, const struct db_columns *columns,
                               const struct db_value *values);
int64_t __real_db_now(struct db *db);
bool __real_db_commit(struct db *db, struct error *err);
PQnoticeProcessor __real_PQsetNoticeProcessor(PGconn *connection, PQnoticeProcessor processor, void *context);

struct simulated_database *database_named(const char *name) {
    EACH (database, databases)
        if (same((*database)->name, name) || same((*database)->url, name))
            return *database;
    g_error("there is no database %s", name);
}

static void set_clock(void) {
    g_snprintf(clock_file, CLOCK_BYTES, "%013" PRId64, world.now);
}

static int run_in(struct session *session, const char *text) {
    set_clock();
    const int rows = session_run(session, (&(struct sql){"the simulator's SQL", text}));
    struct error err;
    REQUIRE("simulator", session_check(session, &err), "%s, in %s", err.message, text);
    return rows;
}

int run_sql(struct simulated_database *database, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return run_in(&database->session, text);
}

static void take_notice(G_GNUC_UNUSED void *context, const char *message) {
    if (strchr(message, '{'))
        LIST_ADD(&world.arena, rows_written, json_loads(strchr(message, '{'), JSON_DISABLE_EOF_CHECK, NULL));
}

PQnoticeProcessor __wrap_PQsetNoticeProcessor(PGconn *connection, G_GNUC_UNUSED PQnoticeProcessor processor,
                                              void *context) {
    return __real_PQsetNoticeProcessor(connection, take_notice, context);
}

static void add_database(struct session *server, const char *folder, const char *name, const char *schema,
                         const char *setting, int64_t skew) {
    struct simulated_database *database =
        ARENA_NEW(&world.arena, struct simulated_database, name, schema,
                  TEXT("host=%s user=postgres dbname=%s", folder, name), .skew = skew);
    LIST_ADD(&world.arena, databases, database);
    g_setenv(setting, database->url, true);
    run_in(server, TEXT("DROP DATABASE IF EXISTS %s WITH (FORCE)", name));
    run_in(server, TEXT("CREATE DATABASE %s", name));
    run_in(server, TEXT("ALTER DATABASE %s SET simulation.skew = %" PRId64
                        "; ALTER DATABASE %s SET simulation.clock = '%s/clock'",
                        name, skew, name, folder));
    database->session = session_open(database->url, NULL, SQL_TIMEOUT);
    run_in(&database->session, sql_replace_clock.text);
}

void databases_begin(const char *folder) {
    const int file = open(TEXT("%s/clock", folder), O_RDWR | O_CREAT | O_CLOEXEC, 0644);
    REQUIRE("simulator", file >= 0 && ftruncate(file, CLOCK_BYTES) == 0, "could not write in %s", folder);
    clock_file = mmap(NULL, CLOCK_BYTES, PROT_WRITE, MAP_SHARED, file, 0);
    SCOPED(session) server = session_open(TEXT("host=%s user=postgres", folder), "postgres", SQL_TIMEOUT);

    /* Order databases must keep within a second of each other. The rest need not. */
    const int64_t spread = chance(50)   ? 0
                           : chance(50) ? SECONDS(3)
                                        : MINUTES(2),
                  orders_skew = between(-spread, spread);
    order_database_count = chance(25) ? 3 : 2;
    for (const struct order_database *it = order_databases; it < order_databases + order_database_count; it++)
        add_database(&server, folder, it->name, "orders", it->url_setting, orders_skew + between(0, spread ? 900 : 0));
    const char *const others[] = {"gateway", "inventory", "payment", "timeout"};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        g_autofree char *capitals = g_ascii_strup(others[i], -1);
        add_database(&server, folder, others[i], others[i], TEXT("ORDERLY_%s_DATABASE_URL", capitals),
                     orders_skew + between(-MIN(spread, SECONDS(20)), MIN(spread, SECONDS(20))));
    }
    struct error err;
    REQUIRE("simulator", migrate_all(NULL, &err), "%s", err.message);
    EACH (database, databases)
        run_sql(*database, "SET search_path = %s; %s; SET session_replication_role = replica", (*database)->schema,
                sql_watch_tables.text);
}

struct db *__wrap_db_new(const struct db_schema *schema, struct arena *arena) {
    struct simulated_database *database = database_named(schema->url);
    EACH (spare, connections) {
        if (!spare->replica && spare->database == database) {
            spare->replica = running;
            spare->db->arena = arena;
            return spare->db;
        }
    }
    static const struct sql *const own_statements[] = {&sql_has_written, NULL};
    struct db_schema *wider = arena_copy(&world.arena, schema, sizeof *schema);
    size_t lists = 0;
    while (schema->statements[lists])
        lists++;
    wider->statements[lists] = own_statements;
    LIST_ADD(&world.arena, connections, (struct connection){__real_db_new(wider, arena), database, running});
    return connections.at[connections.count - 1].db;
}

/* Only a replica that is dying frees one. */
void __wrap_db_free(G_GNUC_UNUSED struct db *db) {
}

static void roll_back(struct db *db) {
    struct error err;
    db->failed = false;
    db_fail(db, ERROR_POISON, "rolled back"); /* the one kind of failure that keeps the connection */
    (void)!__real_db_commit(db, &err);
}

void databases_disconnect(const struct replica *replica) {
    EACH (connection, connections) {
        if (connection->replica == replica) {
            roll_back(connection->db);
            connection->replica = NULL;
        }
    }
}

static bool is_down(const struct db *db) {
    return database_named(db->schema->url)->down_until > world.now;
}

static bool fail_as_outage(struct db *db, struct error *err, const char *reason) {
    roll_back(db);
    return error_set(err, "lost the database: %s", reason);
}

static struct db *prepare_for_statement(struct db *db) {
    set_clock();
    if (is_down(db))
        db_fail(db, ERROR_OUTAGE, "it is down");
    return db;
}

struct db_rows *__wrap_db_send(struct db *db, const struct sql *sql, const struct db_columns *columns,
                               const struct db_value *values) {
    return __real_db_send(!columns || columns->rows ? prepare_for_statement(db) : db, sql, columns, values);
}

int64_t __wrap_db_now(struct db *db) {
    return __real_db_now(prepare_for_statement(db));
}

static enum fault spring_trap(struct db *db) {
    const enum fault trap = running->trap;
    if (trap == NO_FAULT || replicas_hold_locks() || !db->in_transaction || !db_next(db_query(db, &sql_has_written)))
        return NO_FAULT;
    running->trap = NO_FAULT;
    fault_count(trap, running->name);
    return trap;
}

/* False if Postgres ended the transaction meanwhile. */
static bool survives_freeze(void) {
    const int64_t duration = fault_duration();
    replica_freeze_with_locks(MIN(duration, IDLE_TRANSACTION_MS));
    if (duration > IDLE_TRANSACTION_MS)
        replica_freeze(running, duration - IDLE_TRANSACTION_MS);
    return duration <= IDLE_TRANSACTION_MS;
}

bool __wrap_db_commit(struct db *db, struct error *err) {
    if (db->failed && is_down(db))
        return fail_as_outage(db, err, "it is down");
    const enum fault fault = spring_trap(db);
    if (fault == KILLED_BEFORE_COMMIT)
        replica_die();
    if (fault == FROZEN_BEFORE_COMMIT && !survives_freeze())
        return fail_as_outage(db, err, "the transaction was idle for too long");
    set_clock();
    rows_written.count = 0;
    if (!__real_db_commit(db, err))
        return false;
    writes += rows_written.count > 0;
    records_take_commit(database_named(db->schema->url)->name, rows_written.at, rows_written.count);
    if (fault == KILLED_AFTER_COMMIT)
        replica_die();
    if (fault == FROZEN_AFTER_COMMIT)
        replica_freeze(running, fault_duration());
    return fault != COMMIT_ANSWER_LOST || fail_as_outage(db, err, "no answer to the commit");
}

int64_t databases_count_writes(void) {
    return writes;
}

void databases_stop_one(enum fault fault) {
    struct simulated_database *database = ANY_OF(databases);
    const int64_t duration = fault_duration();
    fault_count(fault, TEXT("%s for %" PRId64 " ms", database->name, duration));
    database->down_until = MAX(database->down_until, world.now + duration);
}
