/* The stack's Postgres, as its superuser. In statements, $name stands for own("name"). */
#pragma once

#include "tests/support/shop.h"

#include <libpq-fe.h>

/* The rows, one a line, with spaces between their columns. */
const char *sql(struct shop *shop, const char *format, ...) PRINTF(2);
/* Repeats the query until it gives those rows. */
void expect_sql(struct shop *shop, const char *rows, const char *format, ...) PRINTF(3);
/* Runs the statements as one transaction, and expects one of Postgres's own checks or a trigger to refuse it. */
void expect_sql_refused(struct shop *shop, const char *format, ...) PRINTF(2);

/* A connection of its own, for a transaction that stays open. */
PGconn *database_session(struct shop *shop);
/* The same as another user, or to another database. */
PGconn *connect_to(const char *url);
const char *sql_in(PGconn *session, const char *format, ...) PRINTF(2);
/* The connection to an order database, for sql_in(). The other functions use that of database 0. */
PGconn *order_database(struct shop *shop, unsigned number);
unsigned order_database_count(const struct shop *shop);
/* One statement, taken as it is, with its parameters. */
const char *sql_with(PGconn *session, const char *statement, int count, const char *const *parameters);

void database_print_histories(const char *postgres_url);
