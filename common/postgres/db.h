/* One Postgres connection, in pipeline mode, with a deadline on every wait.
 *
 * db_query only queues a statement, opening a connection and a transaction if there is none. The queue is sent when
 * rows are first read or at db_commit, so several statements share one round trip. The first failure sticks: later
 * statements are skipped and have no rows, and db_commit reports it. Code in between needs no error handling, as
 * long as nothing leaves the process before the commit. */
#pragma once

#include "common/base/arena.h"
#include "common/base/bytes.h"
#include "common/base/settings.h"
#include "common/postgres/sql.h"

struct db_schema {
    const char *name;
    const char *url;
    const struct sql *const *migrations[4]; /* lists that must have been applied; ends in NULL */
    const struct sql *const *statements[5]; /* lists to prepare; ends in NULL */
    int64_t idle_timeout; /* after which Postgres ends a transaction whose client is silent; 0 is the general one */
    bool refuses_newer;   /* for a tool that would lose what it does not know of */
};

extern const struct setting db_settings[];

/* Of the whole process. */
int64_t db_connections_open(void);

/* Rows and parameters live in `arena`. Drop it only between transactions. */
struct db *db_new(const struct db_schema *schema, struct arena *arena);
struct arena *db_arena(const struct db *db);
void db_free(struct db *db);
/* Connects now rather than at the first query, also if the connection has died while idle. A schema that does not fit
 * is an ERROR_FATAL. */
MUST_CHECK bool db_connect(struct db *db, struct error *err);

/* Ends the transaction, if there is one: commits it, or after a failure rolls it back. */
MUST_CHECK bool db_commit(struct db *db, struct error *err);
/* Makes it an ERROR_RACE if the database's clock has reached that time. It costs no round trip before db_commit. */
void db_fail_after(struct db *db, int64_t deadline);
/* Fails the transaction for a reason of the caller's. */
void db_fail(struct db *db, enum error_kind kind, const char *format, ...) PRINTF(3);
/* Whether anything has failed among the statements whose results have come. */
bool db_has_failed(const struct db *db);
void db_savepoint(struct db *db);
/* Keeps what was done since the savepoint or, if it failed, reports that. An ERROR_POISON or a duplicate key is also
 * undone, and the transaction goes on: see db_has_failed. */
MUST_CHECK bool db_release_savepoint(struct db *db, struct error *err);

enum db_type { DB_TYPE_BOOL = 16, DB_TYPE_BYTES = 17, DB_TYPE_INT = 20, DB_TYPE_TEXT = 25, DB_TYPE_TIME = 1184 };

struct db_value {
    enum db_type type;
    bool is_null;
    int64_t number;
    bytes data;
};

/* In SQL, cast them as boolean, bigint, timestamptz, text and bytea. */
#define DB_BOOL(value) ((struct db_value){DB_TYPE_BOOL, .number = (bool)(value)})
#define DB_INT(value) ((struct db_value){DB_TYPE_INT, .number = (int64_t)(value)})
#define DB_TIME(value) db_time_value(value)   /* 0 is NULL */
#define DB_TEXT(value) db_text_value(value)   /* NULL is NULL, and "" is '' */
#define DB_BYTES(value) db_bytes_value(value) /* empty is NULL */
struct db_value db_time_value(int64_t time);
struct db_value db_text_value(const char *text);
struct db_value db_bytes_value(bytes data);

/* Rows gathered column by column, to be passed as one array each. Starts as {0}. */
enum { DB_MAX_PARAMETERS = 24 };
struct db_columns {
    size_t rows, count;
    GString *arrays[DB_MAX_PARAMETERS];
};

#define DB_VALUES(...) ((const struct db_value[]){__VA_OPT__(__VA_ARGS__, ){0}})
#define db_add_row(db, columns, ...) db_add_values(db, columns, DB_VALUES(__VA_ARGS__))
#define db_query(db, sql, ...) db_send(db, sql, NULL, DB_VALUES(__VA_ARGS__))
/* The columns are $1, $2, ..., and further values follow them. With no rows, nothing is sent. */
#define db_query_columns(db, sql, columns, ...) db_send(db, sql, columns, DB_VALUES(__VA_ARGS__))
void db_add_values(struct db *db, struct db_columns *columns, const struct db_value *values);
struct db_rows *db_send(struct db *db, const struct sql *sql, const struct db_columns *columns,
                        const struct db_value *values);

/* Moves to the next row, waiting for the result if need be. */
bool db_next(struct db_rows *rows);
/* Columns of that row, by name. NULL reads as 0, false, "" or no bytes. */
bool db_is_null(const struct db_rows *rows, const char *column);
bool db_bool(const struct db_rows *rows, const char *column);
int64_t db_int(const struct db_rows *rows, const char *column);
int64_t db_time(const struct db_rows *rows, const char *column);
const char *db_text(const struct db_rows *rows, const char *column);
bytes db_bytes(const struct db_rows *rows, const char *column);

/* The database's clock, read after everything queued so far has run, and so under its locks. */
int64_t db_now(struct db *db);
