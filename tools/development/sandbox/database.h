/* The sandbox's SQLite database. Parameters and rows are JSON objects, as are most of the sandbox's answers. */
#pragma once

#include "common/base/arena.h"
#include "common/postgres/sql.h"

#include <jansson.h>

/* Creates the folder and the tables if need be. NULL on failure. */
struct database *database_open(const char *folder, struct error *err);
/* Accepts NULL. */
void database_close(struct database *database);

/* One thread at a time has a transaction. Its rows live in `arena`. */
void database_begin(struct database *database, struct arena *arena);
void database_use_arena(struct database *database, struct arena *arena);
/* The first failure sticks: later statements have no rows, and this rolls back and reports it. */
MUST_CHECK bool database_commit(struct database *database, struct error *err);

/* The arguments after `sql` are those of json_pack, for an object whose members are the statement's :names. A name
 * without a member is NULL. */
json_t *database_rows(struct database *database, const struct sql *sql, const char *format, ...);
/* The first row, or NULL. */
#define database_row(...) json_array_get(database_rows(__VA_ARGS__), 0)

/* Has the value released with the arena. */
json_t *json_in(struct arena *arena, json_t *value);
/* Members of an object; NULL or 0 if they are missing or of another type. */
const char *text_at(const json_t *object, const char *key);
json_int_t int_at(const json_t *object, const char *key);
