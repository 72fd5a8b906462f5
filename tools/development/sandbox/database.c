#include "tools/development/sandbox/database.h"

#include "sandbox_schema.h"

#include <errno.h>
#include <pthread.h>
#include <sqlite3.h>

struct database {
    sqlite3 *sqlite;
    GHashTable *prepared; /* by struct sql */
    pthread_mutex_t lock;
    struct arena *arena;
    bool failed;
    struct error failure;
};

static void release_json(void *value) {
    json_decref(value);
}

json_t *json_in(struct arena *arena, json_t *value) {
    return arena_defer(arena, release_json, value);
}

const char *text_at(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

json_int_t int_at(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

static void release_statement(void *statement) {
    sqlite3_finalize(statement);
}

struct database *database_open(const char *folder, struct error *err) {
    if (g_mkdir_with_parents(folder, 0700) != 0) {
        error_set(err, "could not create %s: %s", folder, g_strerror(errno));
        return NULL;
    }
    g_autofree char *path = g_build_filename(folder, "books.sqlite", NULL);
    struct database *database = g_new0(struct database, 1);
    database->prepared = g_hash_table_new_full(NULL, NULL, NULL, release_statement);
    pthread_mutex_init(&database->lock, NULL);
    if (sqlite3_open(path, &database->sqlite) == SQLITE_OK &&
        sqlite3_exec(database->sqlite, sandbox_schema, NULL, NULL, NULL) == SQLITE_OK)
        return database;
    error_set(err, "could not open %s: %s", path, sqlite3_errmsg(database->sqlite));
    database_close(database);
    return NULL;
}

void database_close(struct database *database) {
    if (!database)
        return;
    g_hash_table_unref(database->prepared);
    sqlite3_close(database->sqlite);
    pthread_mutex_destroy(&database->lock);
    g_free(database);
}

static void expect(struct database *database, const char *what, bool succeeded) {
    if (succeeded || database->failed)
        return;
    error_set(&database->failure, "%s: %s", what, sqlite3_errmsg(database->sqlite));
    database->failed = true;
}

static bool execute(struct database *database, const char *statement) {
    return sqlite3_exec(database->sqlite, statement, NULL, NULL, NULL) == SQLITE_OK;
}

void database_begin(struct database *database, struct arena *arena) {
    pthread_mutex_lock(&database->lock);
    database->arena = arena;
    database->failed = false;
    expect(database, "begin", execute(database, "BEGIN"));
}

void database_use_arena(struct database *database, struct arena *arena) {
    database->arena = arena;
}

bool database_commit(struct database *database, struct error *err) {
    if (!database->failed)
        expect(database, "commit", execute(database, "COMMIT"));
    const bool failed = database->failed;
    if (failed) {
        *err = database->failure;
        execute(database, "ROLLBACK");
    }
    pthread_mutex_unlock(&database->lock);
    return !failed;
}

static sqlite3_stmt *prepare(struct database *database, const struct sql *sql) {
    sqlite3_stmt *statement = g_hash_table_lookup(database->prepared, sql);
    if (!statement && sqlite3_prepare_v2(database->sqlite, sql->text, -1, &statement, NULL) == SQLITE_OK)
        g_hash_table_insert(database->prepared, (void *)sql, statement);
    expect(database, sql->name, statement != NULL);
    return statement;
}

static void bind_parameters(sqlite3_stmt *statement, const json_t *parameters) {
    for (int i = 1; i <= sqlite3_bind_parameter_count(statement); i++) {
        const json_t *value = json_object_get(parameters, sqlite3_bind_parameter_name(statement, i) + 1);
        if (json_is_integer(value))
            sqlite3_bind_int64(statement, i, json_integer_value(value));
        else
            sqlite3_bind_text(statement, i, json_string_value(value), -1, SQLITE_TRANSIENT);
    }
}

static json_t *read_row(sqlite3_stmt *statement) {
    json_t *row = json_object();
    for (int i = 0; i < sqlite3_column_count(statement); i++) {
        const int type = sqlite3_column_type(statement, i);
        json_object_set_new(row, sqlite3_column_name(statement, i),
                            type == SQLITE_NULL      ? json_null()
                            : type == SQLITE_INTEGER ? json_integer(sqlite3_column_int64(statement, i))
                                                     : json_string((const char *)sqlite3_column_text(statement, i)));
    }
    return row;
}

json_t *database_rows(struct database *database, const struct sql *sql, const char *format, ...) {
    json_t *rows = json_in(database->arena, json_array());
    sqlite3_stmt *statement = database->failed ? NULL : prepare(database, sql);
    if (!statement)
        return rows;
    va_list arguments;
    va_start(arguments, format);
    json_auto_t *parameters = json_vpack_ex(NULL, 0, format, arguments);
    va_end(arguments);
    g_assert(parameters);
    bind_parameters(statement, parameters);
    int status = 0;
    while ((status = sqlite3_step(statement)) == SQLITE_ROW)
        json_array_append_new(rows, read_row(statement));
    expect(database, sql->name, status == SQLITE_DONE);
    sqlite3_reset(statement);
    return rows;
}
