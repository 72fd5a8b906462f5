/* Servers of the test's own, in the folder and on the spare ports of the stack that `shop_opens` puts in front of them.
 */
#pragma once

#include "tests/support/stack_fixture.h"

#define PASSWORD "only-for-this-test"

extern struct shop *const shop;

/* Another spare port at each call. */
int spare_port(void);
/* A path in the servers' folder. */
const char *server_path(const char *name);
/* Makes a file there that only the servers' user can read, and returns its path. */
const char *server_file(const char *name, const char *format, ...) PRINTF(2);
/* "" if there is no such file. */
const char *server_file_content(const char *name);

struct server {
    const char *name, *command;
    int port;
    pid_t pid; /* 0 unless it runs */
};

/* Runs as nobody under root, and logs to NAME.log. Returns once the port accepts connections. */
struct server *server_started(const char *name, int port, const char *command_format, ...) PRINTF(3);
void server_restarts(struct server *server);
/* Ends it without a chance to tidy up or say goodbye. */
void server_dies(struct server *server);
/* Runs a command to its end, as the servers' user. */
void server_user_runs(const char *command_format, ...) PRINTF(1);

/* Starts the services with these NAME=VALUE settings. All is stopped, and checked for crashes, when the test ends. */
void shop_opens(const char *settings_format, ...) PRINTF(1);

/* A new cluster whose superuser is postgres, with PASSWORD. `options` are for its command line. */
struct server *postgres_started(const char *options);
/* Streams from the primary, under the name "standby". */
struct server *standby_started(const struct server *primary);
/* The superuser's, for whatever listens on that port. */
const char *postgres_url(int port);
const char *sql_at(const struct server *postgres, const char *statement);

/* With JetStream. `config` is added to its configuration file, which is NAME.conf. */
struct server *nats_started(const char *name, int port, const char *config);
