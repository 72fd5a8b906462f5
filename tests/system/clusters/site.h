/* A temporary folder with servers of the test's own, and `orderly up` in front of them. Each test has one. */
#pragma once

#include "tests/support/program.h"
#include "tests/support/steps.h"
#include "tests/support/unit.h"

#define PASSWORD "only-for-this-test"

extern struct shop *const shop;

/* Another port of the site's at each call. */
int site_port(void);
/* A path in the servers' folder. */
const char *site_path(const char *name);
/* Makes a file there that only the servers' user can read, and returns its path. */
const char *site_file(const char *name, const char *format, ...) PRINTF(2);
/* "" if there is no such file. */
const char *site_read(const char *name);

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
void site_runs(const char *command_format, ...) PRINTF(1);

/* Starts the services with these NAME=VALUE settings. All is stopped, and checked for crashes, when the test ends. */
void shop_opens(const char *settings_format, ...) PRINTF(1);
