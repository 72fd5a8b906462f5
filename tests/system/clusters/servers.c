#include "tests/system/clusters/servers.h"

#include <glob.h>

static const char *postgres_program(const char *name) {
    const char *folder = g_getenv("ORDERLY_UP_POSTGRES_BIN");
    glob_t found = {0};
    if (glob(text("%s/%s", folder ? folder : "/usr/lib/postgresql/*/bin", name), 0, NULL, &found) != 0)
        story_fails("found no %s; set ORDERLY_UP_POSTGRES_BIN", name);
    const char *path = text("%s", found.gl_pathv[found.gl_pathc - 1]);
    globfree(&found);
    return path;
}

const char *postgres_url(int port) {
    return text("postgresql://postgres:" PASSWORD "@127.0.0.1:%d/postgres", port);
}

static struct server *postgres_serves(const char *name, const char *options) {
    const int port = site_port();
    struct server *server =
        server_started(name, port,
                       "'%s' -D %s --port=%d --listen_addresses=127.0.0.1 --unix_socket_directories= "
                       "--max_connections=200 %s",
                       postgres_program("postgres"), name, port, options);
    EVENTUALLY(PQping(postgres_url(port)) == PQPING_OK, "%s does not answer", name);
    return server;
}

struct server *postgres_started(const char *options) {
    site_runs("'%s' -D postgres --username=postgres --pwfile='%s' --auth=scram-sha-256 --encoding=UTF8 --no-sync",
              postgres_program("initdb"), site_file("password", PASSWORD));
    return postgres_serves("postgres", options);
}

struct server *standby_started(const struct server *primary) {
    site_runs("'%s' -D postgres-standby --write-recovery-conf --checkpoint=fast --no-sync "
              "--dbname='%s?application_name=standby'",
              postgres_program("pg_basebackup"), postgres_url(primary->port));
    return postgres_serves("postgres-standby", "");
}

const char *sql_at(const struct server *postgres, const char *statement) {
    PGconn *session = PQconnectdb(postgres_url(postgres->port));
    const char *rows = sql_in(session, "%s", statement);
    PQfinish(session);
    return rows;
}

struct server *nats_started(const char *name, int port, const char *config) {
    const char *folder = g_getenv("ORDERLY_UP_NATS_BIN");
    const char *file = site_file(text("%s.conf", name),
                                 "server_name: %s\nlisten: \"127.0.0.1:%d\"\njetstream { store_dir: \"%s\" }\n%s\n",
                                 name, port, site_path(name), config);
    return server_started(name, port, "'%s' --config '%s'", folder ? text("%s/nats-server", folder) : "nats-server",
                          file);
}
