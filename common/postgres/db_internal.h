/* What db.c, which runs the connection, shares with db_values.c, which converts values. */
#pragma once

#include "common/postgres/db.h"

#include <libpq-fe.h>

struct db_rows {
    struct db *db;
    const char *statement;
    bool awaited;
    PGresult *result; /* NULL while awaited, and after a failure */
    int row;
    struct db_rows *next_awaited;
};

struct db {
    const struct db_schema *schema;
    struct arena *arena;
    PGconn *connection;
    bool in_transaction;
    bool failed;
    bool can_undo; /* a savepoint can take the failure back */
    struct error failure;
    struct db_rows *first_awaited, *last_awaited;
};

struct db_parameters {
    int count;
    const char *data[DB_MAX_PARAMETERS];
    int lengths[DB_MAX_PARAMETERS];
    int formats[DB_MAX_PARAMETERS];
    uint64_t scratch[DB_MAX_PARAMETERS];
};

void db_encode(struct db_parameters *out, const struct db_columns *columns, const struct db_value *values);
